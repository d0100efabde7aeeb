// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/sleeper.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/str.h"
#include "record/clock.h"
#include "record/kernel_files.h"

/* The numbers of /proc/TID/syscall, which has six arguments. */
enum call_field {
	CALL_NUMBER,
	CALL_ADDRESS,
	CALL_OPERATION,
	CALL_VALUE,
	CALL_SP = 7,
	CALL_PC,
	CALL_FIELDS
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

static bool is_wait(const u64 *call)
{
	const u32 waits = 1U << FUTEX_WAIT | 1U << FUTEX_WAIT_BITSET | 1U << FUTEX_WAIT_REQUEUE_PI |
			  1U << FUTEX_LOCK_PI | 1U << FUTEX_LOCK_PI2;
	u32 command = (u32)call[CALL_OPERATION] & (u32)FUTEX_CMD_MASK;

	return call[CALL_NUMBER] == SYS_futex && command <= FUTEX_LOCK_PI2 && waits >> command & 1;
}

static enum sleeper_search read_call(pid_t tid, u64 call[static CALL_FIELDS])
{
	AUTO_FREE char *text = kernel_file__read("/proc/%d/task/%d/syscall", tid, tid);
	char *at = text;

	if (!text)
		return errno == EACCES || errno == EPERM ? SLEEPER_FORBIDDEN : SLEEPER_ABSENT;
	if (str__starts_with(text, "running"))
		return SLEEPER_AWAKE;
	for (size_t i = 0; i < CALL_FIELDS; i++)
		call[i] = strtoull(at, &at, 0);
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

static struct sleeper sleeper_in(const u64 *call, pid_t pid, pid_t tid, u64 time)
{
	struct sleeper waiter = { pid, tid, time, .sp = call[CALL_SP], .pc = call[CALL_PC] };

	if (is_wait(call)) {
		waiter.address = call[CALL_ADDRESS];
		waiter.state.operation = (u32)call[CALL_OPERATION];
		waiter.state.value = (u32)call[CALL_VALUE];
		read_owner(&waiter);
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
	return read_call(tid, again) == SLEEPER_FOUND && !memcmp(call, again, sizeof(call))
		       ? SLEEPER_FOUND
		       : SLEEPER_ABSENT;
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
	synthesizer__sample(context->output,
			    &(struct made_sample){
				    .attr = &context->events->events->items[event].attr,
				    .id = context->events->items[event].ids.items[0],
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
			    });
}

void sleeper__warn_of_refusal(struct notes *notes, const char *missing)
{
	notes__warn(
		notes,
		"/proc/PID/syscall can't be read, so %s; use sudo, or run 'sudo sysctl kernel.yama.ptrace_scope=0'",
		missing);
}
