// SPDX-License-Identifier: GPL-2.0-only
#include "record/futex_waiter.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "base/alloc.h"
#include "base/str.h"
#include "record/kernel_files.h"

/* The first numbers of /proc/TID/syscall. */
enum call_field {
	CALL_NUMBER,
	CALL_ADDRESS,
	CALL_OPERATION,
	CALL_VALUE,
	CALL_TIMEOUT,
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
		.is_asleep = strstr(text, "\nState:\tS"),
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

/* Those beyond the end of the mapping stay zeros. */
static bool read_words(struct futex_waiter *waiter)
{
	struct iovec here = { waiter->words, sizeof(waiter->words) };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process. */
	struct iovec there = { (void *)waiter->address, sizeof(waiter->words) };

	return process_vm_readv(waiter->tid, &here, 1, &there, 1, 0) > 0;
}

enum waiter_search futex_waiter__find(struct futex_waiter *waiter, pid_t tid)
{
	AUTO_FREE char *text = kernel_file__read("/proc/%d/task/%d/syscall", tid, tid);
	struct thread_status status;
	u64 call[CALL_FIELDS];

	if (!text)
		return errno == EACCES || errno == EPERM ? WAITER_FORBIDDEN : WAITER_ABSENT;

	const char *at = text;

	for (size_t i = 0; i < CALL_FIELDS; i++) {
		char *end;

		call[i] = strtoull(at, &end, 0);
		at = end;
	}
	if (!is_wait(call) || !read_status(tid, &status) || !status.is_asleep)
		return WAITER_ABSENT;
	*waiter = (struct futex_waiter){
		.pid = status.pid,
		.tid = tid,
		.address = call[CALL_ADDRESS],
		.sleeps = status.sleeps,
		.is_timed = call[CALL_TIMEOUT],
	};
	if (read_words(waiter))
		return WAITER_FOUND;
	return errno == EPERM ? WAITER_FORBIDDEN : WAITER_ABSENT;
}

struct interruption {
	pid_t tid;
	int errnum;
};

static void *interrupt(void *argument)
{
	struct interruption *interruption = argument;

	if (ptrace(PTRACE_SEIZE, interruption->tid, NULL, NULL) ||
	    ptrace(PTRACE_INTERRUPT, interruption->tid, NULL, NULL))
		interruption->errnum = errno;
	return NULL;
}

/*
 * The tracer is a thread that ends at once. The kernel then detaches it and delivers any signal
 * that came meanwhile. PTRACE_DETACH would mean waiting for a stop, which might never come.
 */
int futex_waiter__restart(const struct futex_waiter *waiter)
{
	struct interruption interruption = { .tid = waiter->tid };
	pthread_t tracer;
	int errnum = pthread_create(&tracer, NULL, interrupt, &interruption);

	if (errnum)
		return errnum;
	pthread_join(tracer, NULL);
	return interruption.errnum;
}

bool futex_waiter__is_restarting(const struct futex_waiter *waiter)
{
	struct thread_status status;

	return read_status(waiter->tid, &status) &&
	       (!status.is_asleep || status.sleeps == waiter->sleeps);
}
