// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notices when the program restricts its own system calls. Asking the kernel would take a system
 * call, so this watches the two functions through which programs and libseccomp install a filter.
 * Both end in a tail call, and so leave no frame on the stacks that are recorded.
 */
#include <linux/prctl.h>
#include <sys/syscall.h>

#include "record/tracer/tracer.h"

_Atomic bool is_sandboxed;

/* Both functions are variadic, and take their arguments as whole words. */
typedef long prctl_function(int option, long a, long b, long c, long d);
typedef long syscall_function(long number, long a, long b, long c, long d, long e, long f);

EXPORTED prctl_function hook_prctl __asm__("prctl");
EXPORTED syscall_function hook_syscall __asm__("syscall");

static prctl_function *next_prctl;
static syscall_function *next_syscall;

static bool option_restricts(int option)
{
	return option == PR_SET_SECCOMP || option == PR_SET_TSC;
}

long hook_prctl(int option, long a, long b, long c, long d)
{
	if (option_restricts(option))
		is_sandboxed = true;
	return NEXT_IN(next_prctl, "prctl")(option, a, b, c, d);
}

long hook_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_seccomp || (number == SYS_prctl && option_restricts((int)a)))
		is_sandboxed = true;
	return NEXT_IN(next_syscall, "syscall")(number, a, b, c, d, e, f);
}

void sandbox__start(void)
{
	(void)NEXT_IN(next_prctl, "prctl");
	(void)NEXT_IN(next_syscall, "syscall");
}
