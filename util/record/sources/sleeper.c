// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/sleeper.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "arch/architecture.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/str.h"
#include "data/futex_call.h"
#include "record/clock.h"
#include "record/kernel_files.h"

/* The numbers of /proc/TID/syscall, which has six arguments. */
enum call_field {
	CALL_NUMBER,
	CALL_ARGUMENTS,
	CALL_SP = CALL_ARGUMENTS + 6,
	CALL_PC,
	CALL_FIELDS
};

/* An entry of futex_waitv(), which is the same in 32-bit and 64-bit programs. */
struct futex_entry {
	u64 value, address;
	u32 flags, reserved;
};

struct thread_status {
	pid_t pid;
	u64 sleeps;
	bool is_asleep;
};

static bool read_status(pid_t tid, struct thread_status *status)
{
	AUTO_FREE char *text = kernel_file__read("/proc/%d/task/%d/status", tid, tid);

	if (!text)
		return false;
	*status = (struct thread_status){
		.pid = (pid_t)str__number_after(text, "\nTgid:"),
		.sleeps = str__number_after(text, "\nvoluntary_ctxt_switches:"),
		.is_asleep = strstr(text, "\nState:\tS") || strstr(text, "\nState:\tD"),
	};
	return true;
}

static enum sleeper_search read_call(pid_t tid, u64 call[static CALL_FIELDS])
{
	AUTO_FREE char *text = kernel_file__read("/proc/%d/task/%d/syscall", tid, tid);
	char *at = text;

	if (!text)
		return errno == EACCES || errno == EPERM ? SLEEPER_FORBIDDEN : SLEEPER_ABSENT;
	if (str__starts_with(text, "running"))
		return SLEEPER_AWAKE;

	/* Outside a system call, as in a page fault, the number is -1 and no arguments follow. */
	for (size_t i = 0; i < CALL_FIELDS; i++)
		call[i] = *text == '-' && i >= CALL_ARGUMENTS && i < CALL_SP ? 0
									     : strtoull(at, &at, 0);
	return call[CALL_PC] ? SLEEPER_FOUND : SLEEPER_ABSENT;
}

/* Returns the number of bytes read, which is short where the mapping ends. */
static size_t read_memory(pid_t tid, u64 address, void *into, size_t size)
{
	struct iovec here = { into, size };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process. */
	struct iovec there = { (void *)address, size };
	ssize_t got = process_vm_readv(tid, &here, 1, &there, 1, 0);

	return got < 0 ? 0 : (size_t)got;
}

/* A lock may be a single word, followed by the data that it protects. Only its owner is kept. */
static void read_owner(struct sleeper *waiter)
{
	u32 *words = waiter->state.words;

	read_memory(waiter->tid, waiter->address, words, sizeof(waiter->state.words));
	for (size_t i = 0; i < FUTEX_STATE_WORDS; i++) {
		if (words[i] && getpgid((pid_t)words[i]) < 0)
			words[i] = 0;
	}
}

/* What was read belongs together only if the thread slept throughout. */
static bool still_sleeps(const struct sleeper *waiter)
{
	struct thread_status status;

	return read_status(waiter->tid, &status) && status.is_asleep &&
	       status.sleeps == waiter->sleeps;
}

/* Returns NULL if it is unknown. A thread with a high address needs no look at its program. */
static const struct architecture *architecture_of(const struct sleeper *waiter)
{
	if ((waiter->sp | waiter->pc) > UINT32_MAX)
		return architecture__host();

	AUTO_FREE char *path = xasprintf("/proc/%d/exe", waiter->tid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf32_Ehdr header; /* the machine has the same place in both classes */

	if (fd < 0 || read(fd, &header, sizeof(header)) != sizeof(header))
		return NULL;
	return architecture__of_machine(header.e_machine);
}

/* Of the several futexes that futex_waitv() may wait on, the first stands for all. */
static struct futex_call read_futex_call(pid_t tid, const char *name, const u64 *arguments)
{
	enum futex_interface interface = futex_interface__named(name);
	struct futex_entry entry;

	if (interface == FUTEX_INTERFACE_VECTOR &&
	    read_memory(tid, arguments[0], &entry, sizeof(entry)) == sizeof(entry))
		return futex_call__of_wait(entry.address, entry.value, entry.flags);
	return futex_call__of(interface, arguments);
}

/* The kernel says "0" where it can't tell. */
static void read_wait_channel(struct sleeper *waiter)
{
	AUTO_FREE char *name =
		kernel_file__read("/proc/%d/task/%d/wchan", waiter->tid, waiter->tid);

	if (name && *name != '0')
		snprintf(waiter->state.wait_channel, sizeof(waiter->state.wait_channel), "%s",
			 name);
}

static struct sleeper sleeper_in(const u64 *call, pid_t pid, pid_t tid, u64 time)
{
	static const char *const mapping_calls[] = { "mmap",   "munmap",  "mprotect",
						     "mremap", "madvise", "brk" };
	struct sleeper waiter = { pid,
				  tid,
				  time,
				  .sp = call[CALL_SP],
				  .pc = call[CALL_PC],
				  .state.call_number = (u32)call[CALL_NUMBER] };
	const struct architecture *architecture = architecture_of(&waiter);
	const char *name =
		architecture ? architecture__blocking_call(architecture, call[CALL_NUMBER]) : NULL;
	const struct futex_call futex = read_futex_call(tid, name, &call[CALL_ARGUMENTS]);

	waiter.is_32_bit = !architecture || architecture->word_size == sizeof(u32);
	waiter.changes_mappings = STR_MATCHES_ANY(mapping_calls, name);
	if (futex.address && futex_call__waits(&futex)) {
		waiter.address = futex.address;
		waiter.state.operation = futex.operation;
		waiter.state.value = futex.value;
		read_owner(&waiter);
	} else {
		read_wait_channel(&waiter);
	}
	return waiter;
}

enum sleeper_search sleeper__find(struct sleeper *waiter, pid_t tid)
{
	struct thread_status before;
	u64 call[CALL_FIELDS];

	if (!read_status(tid, &before) || !before.is_asleep)
		return SLEEPER_ABSENT;

	u64 time = clock__read(SHARED_CLOCK);
	enum sleeper_search result = read_call(tid, call);

	if (result != SLEEPER_FOUND)
		return result;
	*waiter = sleeper_in(call, before.pid, tid, time);
	waiter->sleeps = before.sleeps;
	return still_sleeps(waiter) ? SLEEPER_FOUND : SLEEPER_ABSENT;
}

static void read_stack(const struct sleeper *waiter, struct strbuf *stack)
{
	strbuf__truncate(stack, 0);
	strbuf__truncate(stack, read_memory(waiter->tid, waiter->sp,
					    strbuf__extend(stack, FUTEX_STATE_STACK_SIZE),
					    FUTEX_STATE_STACK_SIZE));
}

bool sleeper__copy_stack(const struct sleeper *waiter, struct strbuf *stack)
{
	read_stack(waiter, stack);
	return still_sleeps(waiter);
}

enum sleeper_search sleeper__sample(struct sleeper *waiter, pid_t pid, pid_t tid,
				    struct strbuf *stack)
{
	u64 call[CALL_FIELDS], again[CALL_FIELDS];
	enum sleeper_search result = read_call(tid, call);

	if (result != SLEEPER_FOUND)
		return result;
	*waiter = sleeper_in(call, pid, tid, clock__read(SHARED_CLOCK));
	read_stack(waiter, stack);
	if (read_call(tid, again) != SLEEPER_FOUND || memcmp(call, again, sizeof(call)) != 0)
		return SLEEPER_MOVED_ON;

	/* The first look may have fallen between two short sleeps at the same place. */
	if (!waiter->address && !*waiter->state.wait_channel)
		read_wait_channel(waiter);
	return SLEEPER_FOUND;
}

bool sleeper__is_awake(pid_t tid)
{
	u64 call[CALL_FIELDS];

	return read_call(tid, call) == SLEEPER_AWAKE;
}

bool sleeper__update_state(struct sleeper *waiter)
{
	struct futex_state before = waiter->state;

	waiter->time = clock__read(SHARED_CLOCK);
	read_owner(waiter);
	return memcmp(&before, &waiter->state, sizeof(before)) != 0;
}

void sleeper__write(const struct sleeper *waiter, const struct strbuf *stack,
		    const struct source_context *context, u32 event)
{
	source_context__add_sample(context, event,
				   (struct made_sample){
					   .pid = (u32)waiter->pid,
					   .tid = (u32)waiter->tid,
					   .time = waiter->time,
					   .address = waiter->address,
					   .payload = &waiter->state,
					   .payload_size = sizeof(waiter->state),
					   .ip = waiter->pc,
					   .registers = (const u64[]){ waiter->sp, waiter->pc },
					   .stack = stack ? stack->bytes : NULL,
					   .stack_size = stack ? stack->length : 0,
					   .is_32_bit = waiter->is_32_bit,
				   });
}

void sleeper__warn_of_refusal(struct notes *notes, const char *missing)
{
	notes__warn(
		notes,
		"/proc/PID/syscall can't be read, so %s; use sudo, or run 'sudo sysctl kernel.yama.ptrace_scope=0'",
		missing);
}
