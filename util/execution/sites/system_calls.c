// SPDX-License-Identifier: GPL-2.0-only
#include "execution/sites/system_calls.h"

#include <fnmatch.h>

#include "base/str.h"
#include "runtime/primitives.h"

struct wait_pattern {
	const char *pattern;
	enum lock_type type;
};

/* A call such as read() can wait for anything, so the kernel's own functions come first. */
static const struct wait_pattern kernel_functions[] = {
	{ "futex_*wait*", LOCK_FUTEX }, { "*pipe_read", LOCK_PIPE },
	{ "*pipe_write", LOCK_PIPE },	{ "io_schedule*", LOCK_DISK },
	{ "jbd2_*", LOCK_DISK },	{ "folio_wait_*", LOCK_DISK },
	{ "sock_*", LOCK_SOCKET },	{ "unix_*", LOCK_SOCKET },
	{ "tcp_*", LOCK_SOCKET },	{ "do_nanosleep", LOCK_TIMER },
	{ "do_*poll*", LOCK_POLL },	{ "do_select", LOCK_POLL },
	{ "ep_poll", LOCK_POLL },	{ "*semtimedop", LOCK_SYSV_SEMAPHORE },
	{ "__folio_lock*", LOCK_DISK }, { "wait_on_page*", LOCK_DISK },
	{ "__lock_page*", LOCK_DISK },
};

/* /proc leaves out the locking code, so a wait for mmap_lock shows in a function that takes it. */
static const char *const address_space_lockers[] = {
	"vm_mmap_pgoff",
	"__vm_munmap*",
	"do_mprotect_pkey*",
	"*sys_brk",
	"*_mremap",
	"do_madvise*",
	"madvise_lock*",
	"*mmap_*lock*",
	"lock_mm_and_find_vma",
	"do_user_addr_fault",
	"do_page_fault",
	"*vma_start_*",
	"__vma_enter_locked*",
};

static const struct wait_pattern calls[] = {
	{ "futex*", LOCK_FUTEX },   { "flock", LOCK_FILE },
	{ "fcntl*", LOCK_FILE },    { "sem*op*", LOCK_SYSV_SEMAPHORE },
	{ "*sleep*", LOCK_TIMER },  { "*poll*", LOCK_POLL },
	{ "*select*", LOCK_POLL },  { "io_*", LOCK_POLL },
	{ "accept*", LOCK_SOCKET }, { "connect", LOCK_SOCKET },
	{ "recv*", LOCK_SOCKET },   { "send*", LOCK_SOCKET },
	{ "*sync*", LOCK_DISK },    { "wait[4ip]*", LOCK_CHILD },
	{ "vfork", LOCK_CHILD },    { "clone*", LOCK_CHILD },
};

static enum lock_type match(const struct wait_pattern *patterns, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (!fnmatch(patterns[i].pattern, name, 0))
			return patterns[i].type;
	}
	return LOCK_UNKNOWN;
}

enum lock_type system_call__polled_type(const char *name, const char *wait_channel)
{
	/* Unlike mmap() and a page fault, these never read a file. */
	static const char *const memory_calls[] = { "munmap", "mprotect", "mremap", "brk" };

	if (*wait_channel ? STR_MATCHES_ANY(address_space_lockers, wait_channel)
			  : STR_MATCHES_ANY(memory_calls, name))
		return LOCK_ADDRESS_SPACE;
	return match(kernel_functions, ARRAY_SIZE(kernel_functions), wait_channel)
		       ?: match(calls, ARRAY_SIZE(calls), name ?: "");
}

static const char *call_entered_by(const char *function)
{
	static const char *const faults[] = { "*exc_page_fault", "do_page_fault" };
	static const char *const prefixes[] = { "__x64_sys_",	      "__arm64_sys_", "__ia32_sys_",
						"__ia32_compat_sys_", "__se_sys_",    "__do_sys_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (str__starts_with(function, prefixes[i]))
			return function + strlen(prefixes[i]);
	}
	return STR_MATCHES_ANY(faults, function) ? PAGE_FAULT_NAME : NULL;
}

struct system_call system_call__of(struct namer *namer, const struct stack *stack)
{
	struct system_call call = { 0 };
	bool has_names = false;

	for (size_t i = 0; stack && i < stack->kernel_depth && !call.name; i++) {
		const char *function =
			namer__frame(namer, stack->frames[i], CODE_FUNCTION).function;

		if (!function)
			continue;
		has_names = true;
		call.name = call_entered_by(function);
		call.type =
			call.type
				?: match(kernel_functions, ARRAY_SIZE(kernel_functions), function);
	}

	bool is_named_by_kernel = call.name;

	if (!call.name && stack && stack->depth > stack->kernel_depth) {
		const char *function =
			namer__frame(namer, stack->frames[stack->kernel_depth], CODE_FUNCTION)
				.function;

		call.name = function ? library_function__public_name(function) : NULL;
	}
	if (call.name) {
		call.name = interner__printf(&namer->texts, "%.*s", (int)strcspn(call.name, "@."),
					     call.name);
		call.type = call.type ?: match(calls, ARRAY_SIZE(calls), call.name);
	}
	if (is_named_by_kernel)
		call.futex = futex_interface__named(call.name);
	if (!call.type && has_names)
		call.type = LOCK_OTHER_WAIT;
	return call;
}
