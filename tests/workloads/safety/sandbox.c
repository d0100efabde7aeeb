/*
 * Restricts its own system calls, so that any other one kills it, and then goes on working.
 * It prints "done" and exits 0.
 *
 * Usage: sandbox HOW [PROGRAM]
 *
 * HOW is "strict" for seccomp's strict mode, which also forbids reading the TSC. Otherwise it says
 * how a filter is installed: by "prctl", by "syscall", or by an "instruction" of its own. With a
 * PROGRAM, which must be this one, it executes that under the filter, to print "done".
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define IF_CALL(name, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), RETURN(action)

static struct sock_filter only_writing[] = {
	LOAD(nr), IF_CALL(write, ALLOW), IF_CALL(exit, ALLOW), RETURN(KILL_PROCESS),
};

/* It allows what the dynamic loader needs, but no file may be opened for writing. */
static struct sock_filter read_only[] = {
	LOAD(nr),
	IF_CALL(getuid, KILL_PROCESS),
	IF_CALL(gettid, KILL_PROCESS),
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
	LOAD(args[2]),
	BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_ACCMODE, 0, 1),
	RETURN(KILL_PROCESS),
	RETURN(ALLOW),
};

static long seccomp_without_library(const struct sock_fprog *filter)
{
#ifdef __x86_64__
	long result = SYS_seccomp;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"((long)SECCOMP_SET_MODE_FILTER), "S"(0L), "d"(filter)
			 : "rcx", "r11", "memory");
	return result;
#else
	register long result __asm__("x0") = SECCOMP_SET_MODE_FILTER, flags __asm__("x1") = 0;
	register long rules __asm__("x2") = (long)filter, number __asm__("x8") = SYS_seccomp;

	__asm__ volatile("svc 0" : "+r"(result) : "r"(flags), "r"(rules), "r"(number) : "memory");
	return result;
#endif
}

static long restrict_calls(const char *how, const struct sock_fprog *filter)
{
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (!strcmp(how, "strict"))
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	if (!strcmp(how, "prctl"))
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter);
	if (!strcmp(how, "syscall"))
		return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, filter);
	return seccomp_without_library(filter);
}

int main(int argc, char **argv)
{
	const struct sock_fprog filters[] = {
		{ sizeof(only_writing) / sizeof(*only_writing), only_writing },
		{ sizeof(read_only) / sizeof(*read_only), read_only },
	};
	void *volatile first = malloc(1); /* The heap can't be made later. */

	if (argc > 1 && restrict_calls(argv[1], &filters[argc > 2]))
		exit(2);
	if (argc > 2)
		execv(argv[2], (char *[]){ argv[2], NULL });

	void *volatile second = malloc(100);

	free(first);
	free(second);
	return (int)syscall(SYS_exit, write(STDOUT_FILENO, "done\n", 5) != 5);
}
