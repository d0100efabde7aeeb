// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs each sleep of each thread with the wake-up that ended it, whatever it slept on.
 *
 * Context-switch records give every sleep's start and end exactly. The tracepoints sched_switch and
 * sched_waking add the sleeper's and the waker's stacks and system calls. The recorder may have
 * switched those two off for a while, so a sleep may lack either. The tracker also knows when a
 * thread is waiting for a lock of the kernel's, during which it may spin or sleep.
 */
#pragma once

#include "lock/event.h"
#include "lock/sites.h"
#include "session/thread_states.h"

enum waker_kind {
	WAKER_UNSEEN,	 /* as is a timer that fires while no recorded thread is on its CPU */
	WAKER_INTERRUPT, /* a timer, a device, or a thread of the kernel's */
	WAKER_THREAD,	 /* it woke the futex that was slept on, or this is no futex */
	WAKER_SIGNAL,	 /* a thread, by other means than the futex */
};

struct waker {
	const struct stack *stack; /* or NULL */
	u32 task;
	u32 kind; /* enum waker_kind */
};

struct sleep {
	const struct task *task;
	u64 start;
	u64 kernel_lock; /* the address of the kernel's lock that it waits for, or 0 */

	bool is_refused; /* /proc would not show the thread, so its other sleeps tell nothing */

	const struct stack *stack; /* NULL if it was not seen; and else: */
	enum lock_type call_type;  /* what its system call waits for */
	struct futex_call call;	   /* zeros unless that is a futex with one address */
	bool is_on_own_stack, is_stack_cut;

	u64 woken; /* 0 until a wake-up is seen; and then: */
	struct waker waker;
	struct futex_call wake_call;
};

/* Any function but `end` may be NULL. */
struct sleep_listener {
	void *context;
	void (*begin)(void *context, const struct sleep *sleep, u64 time); /* once it has a stack */
	void (*wake)(void *context, const struct sleep *sleep);
	void (*end)(void *context, const struct sleep *sleep, u64 time, bool is_finished);

	/* A wait for a lock of the kernel's has ended, of which the thread spent @ns on a CPU. */
	void (*spin_in_kernel)(void *context, const struct task *task, u64 time, u64 ns);
	thread_state_listener *change; /* runs before the others */
};

DEFINE_MAP(thread_by_kernel_tid, u32, u32);

/* All zeros but for the first two members is ready to subscribe. It must not move afterwards. */
struct sleep_tracker {
	struct sleep_listener listener;
	struct sites *sites;

	struct thread_states states;
	struct tracked_thread *threads; /* by the `thread` of a task */
	struct thread_by_kernel_tid kernel_tids;
	u64 watched_since; /* the kernel's contention events have been on since then */
};

/* Follows the context switches of @scan. Its owner passes it the lock events of the same scan. */
void sleep_tracker__subscribe(struct sleep_tracker *tracker, struct scan *scan);
void sleep_tracker__exit(struct sleep_tracker *tracker);

void sleep_tracker__step(struct sleep_tracker *tracker, u64 time, const struct lock_event *event);

/* Returns the sleep that the thread is in, or NULL. */
const struct sleep *sleep_tracker__sleep_of(const struct sleep_tracker *tracker,
					    const struct task *task);

bool sleep_tracker__waits_in_kernel(const struct sleep_tracker *tracker, const struct task *task);

/* Whether the sleep is part of a wait that the kernel's own lock events count. */
static inline bool sleep__is_for_kernel_lock(const struct sleep *sleep)
{
	return sleep->kernel_lock && !sleep->call.address; /* an inheriting futex is an rt-mutex */
}
