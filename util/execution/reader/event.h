// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *lock event* is one step of a thread towards a lock or out of a wait, whichever tracepoint told
 * of it. The workers of a scan decode samples into these, and the trackers get them in time order.
 */
#pragma once

#include "arch/architecture.h"
#include "data/lock_events.h"
#include "execution/period.h"

enum lock_step {
	/* For a lock of the kernel's. */
	STEP_REQUEST,  /* LOCKDEP: it wants the lock, which may well be free */
	STEP_WAIT,     /* it starts to wait */
	STEP_WAITER,   /* the same moment again, with the user's stack */
	STEP_OBTAIN,   /* its wait ends with the lock */
	STEP_GIVE_UP,  /* its wait ends without */
	STEP_ACQUIRED, /* LOCKDEP: it has the lock, whether or not it waited */
	STEP_RELEASE,  /* it lets go of the lock, or under LOCKDEP of its request */

	STEP_FUTEX_CALL,
	STEP_FUTEX_RETURN,

	STEP_SLEEP,	/* it is about to sleep */
	STEP_WAKE,	/* it wakes another thread */
	STEP_BARE_WAKE, /* the same moment again, without a stack or a system call */

	/* From /proc: see FUTEX_STATE_EVENT. */
	STEP_SEEN_ASLEEP,
	STEP_FUTEX_STATE,
	STEP_SEEN_WOKEN,
	STEP_REFUSED,

	/* The recorder switches the bare wake-ups off, or on again. */
	STEP_WAKE_UPS_PAUSE,
	STEP_WAKE_UPS_RESUME,

	/* The recorder switches the kernel's contention events off, or on again. */
	STEP_PAUSE,
	STEP_RESUME,
};

/* An event takes up only as much of this as its step needs. */
struct lock_event {
	u64 address; /* of the lock; or the system call's first argument */
	u32 task;
	u32 actor; /* a thread, or ACTOR_CPU and a number: each CPU's idle task has tid 0 */
	u8 step;   /* enum lock_step */
	union {
		u8 type;	   /* enum lock_type */
		bool is_stack_cut; /* of a step in user space: its stack lacks the outer frames */
	};
	u16 operation; /* of a futex call */
	u32 value;     /* what that expects, or its result */

	const struct stack *stack; /* or NULL */

	union {
		const struct interned *name; /* LOCKDEP's, or NULL */
		/* STEP_WAITER has this, and its `stack` is the kernel's part. */
		const struct stack *whole_stack;
		u32 words[FUTEX_STATE_WORDS];
		struct {
			u32 kernel_tid; /* of who sleeps or is woken, outside any pid namespace */
			bool is_on_own_stack, is_from_interrupt;
			u8 call_type;	 /* of STEP_SEEN_ASLEEP: an enum lock_type */
			u8 wake_context; /* of a wake-up: an enum wake_context */
			union {
				const char *call_name; /* of that step too, or NULL */

				/* Of STEP_SLEEP and STEP_WAKE: the arguments after the address. */
				u32 arguments[SYSTEM_CALL_ARGUMENTS - 1];
			};
		};
	};
};

#define ACTOR_CPU (1U << 31)
