// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows what each thread is doing over time: running, preempted or asleep. It reads the kernel's
 * context-switch records (`perf record --switch-events`), and those of fork and exit.
 *
 * It is a consumer of a scan, and keeps only each thread's present state and its totals. Another
 * consumer of the same scan gets its items in the same time order. So while it consumes one, it can
 * ask what any thread is doing at that moment. It can also listen for every change.
 *
 * A thread counts as asleep until it runs again, since these records don't say when it was woken.
 * One that is older than the recording has been, from its start, in the state that it first leaves.
 */
#pragma once

#include "session/scan.h"

enum thread_state {
	THREAD_UNKNOWN, /* nothing has been recorded of it yet */
	THREAD_RUNNING,
	THREAD_PREEMPTED, /* it could run, but has no CPU */
	THREAD_ASLEEP,
	THREAD_EXITED,
	THREAD_STATES,
};

struct thread_history {
	enum thread_state state;
	u32 task, cpu; /* at the last change */
	u64 since;
	u64 total_ns[THREAD_STATES]; /* of the periods that have ended */
};

/* Hears that the thread enters @next at @time. @thread still describes the period that ends. */
typedef void thread_state_listener(void *context, const struct thread_history *thread,
				   enum thread_state next, u64 time);

/* All zeros, apart from the optional listener, has followed nothing. */
struct thread_states {
	thread_state_listener *listener;
	void *listener_context;

	const struct session *session;
	struct thread_history *threads; /* by the `thread` of a task */
};

/* Whether context switches were recorded. If every thread slept throughout, there are none. */
bool session__has_thread_states(const struct session *session);

/* Once the scan has ended, every thread's last period has been closed at the recording's end. */
void thread_states__subscribe(struct thread_states *states, struct scan *scan);
void thread_states__exit(struct thread_states *states);

/* Sets the state that a thread has had from the recording's start, unless one is known already. */
void thread_states__assume(struct thread_states *states, const struct task *task,
			   enum thread_state state);

static inline const struct thread_history *thread_states__of(const struct thread_states *states,
							     const struct task *task)
{
	return &states->threads[task->thread];
}
