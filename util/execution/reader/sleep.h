// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *sleep* is what a recording shows of one time that a thread gave up its CPU. Two sources make
 * them: tracker.h from context switches, and futex_calls.h from the calls of futex(). Both tell a
 * listener, which does not need to know which it is.
 */
#pragma once

#include "data/futex_call.h"
#include "execution/period.h"
#include "session/thread_states.h"

enum waker_kind {
	WAKER_UNSEEN,	 /* as is a timer that fires while no recorded thread is on its CPU */
	WAKER_INTERRUPT, /* a timer, a device, or a thread of the kernel's */
	WAKER_THREAD,	 /* It woke the futex that was slept on, or this is no futex. */
	WAKER_SIGNAL,	 /* a thread, by other means than the futex */
};

struct waker {
	const struct stack *stack; /* or NULL */
	u32 task;
	u32 kind; /* enum waker_kind */
};

/* What even a wake-up without a stack shows. */
struct wake_up {
	u64 time;    /* 0 if none was seen */
	u32 task;    /* This one was on the CPU. It need not be of the recorded program. */
	u32 context; /* enum wake_context */
};

struct sleep {
	const struct task *task;
	u64 start;
	u64 kernel_lock; /* the address of the kernel's lock that it waits for, or 0 */
	bool is_refused; /* /proc would not show the thread, so its other sleeps tell nothing. */

	/* The rest of this group is known only if its system call was seen. */
	bool is_seen;
	const struct stack *stack; /* or NULL */
	enum lock_type call_type;  /* what that call waits for */
	struct futex_call call;	   /* zeros unless that is a futex with one address */
	bool is_on_own_stack, is_stack_cut;

	/*
	 * Only a recording of all futex calls shows that the thread woke nobody since its last
	 * sleep.
	 */
	bool follows_last;

	u64 woken; /* 0 until a wake-up is seen; and then: */
	struct wake_up wake_up;

	/* These need a wake-up with a stack. */
	struct waker waker;
	struct futex_call wake_call;
};

enum sleep_end {
	SLEEP_FINISHED,
	SLEEP_UNFINISHED, /* The recording ended first. */
	SLEEP_AVERTED,	  /* The futex had changed, so the call returned at once. */
	SLEEP_BROKEN,	  /* Its end is missing. */
};

/* Any function but `end` may be NULL. */
struct sleep_listener {
	void *context;

	/*
	 * The thread enters another state. This follows the end of a sleep, and precedes the next.
	 */
	void (*change)(void *context, const struct task *task, enum thread_state state, u64 time);

	/* The sleep's system call has been seen, which may be some time after its start. */
	void (*begin)(void *context, const struct sleep *sleep, u64 time);

	/* A thread wakes the futex that the sleep is on, though perhaps not this sleeper. */
	void (*release)(void *context, const struct sleep *sleep, const struct waker *waker,
			u64 time);

	void (*wake)(void *context, const struct sleep *sleep);
	void (*end)(void *context, const struct sleep *sleep, u64 time, enum sleep_end end);

	/* A wait for a lock of the kernel's has ended, of which the thread spent @ns on a CPU. */
	void (*spin_in_kernel)(void *context, const struct task *task, u64 time, u64 ns);
};

/* Whether the sleep is part of a wait that the kernel's own lock events count. */
static inline bool sleep__is_for_kernel_lock(const struct sleep *sleep)
{
	return sleep->kernel_lock && !sleep->call.address; /* an inheriting futex is an rt-mutex */
}
