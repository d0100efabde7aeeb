// SPDX-License-Identifier: GPL-2.0-only
/* One step of a task towards a lock, whichever tracepoint told of it. */
#pragma once

#include "base/interner.h"
#include "data/futex_state.h"
#include "lock/lock_type.h"
#include "stack/table.h"

enum lock_step {
	STEP_REQUEST,  /* LOCKDEP: it wants the lock, which may well be free */
	STEP_WAIT,     /* it starts to wait */
	STEP_OBTAIN,   /* its wait ends with the lock */
	STEP_GIVE_UP,  /* its wait ends without */
	STEP_ACQUIRED, /* LOCKDEP: it has the lock, whether or not it waited */
	STEP_RELEASE,  /* it lets go of the lock, or under LOCKDEP of its request */

	STEP_FUTEX_CALL,
	STEP_FUTEX_SEEN, /* a wait call that was under way when the recorder attached */
	STEP_FUTEX_RETURN,
	STEP_FUTEX_STATE,
};

/* Equal addresses in two processes are two locks. */
struct lock_id {
	u64 address;
	u64 space; /* the id of an address space */
};

/* An event takes up only as much of this as its step needs. */
struct lock_event {
	u64 address;
	u32 task;
	u32 actor; /* a thread, or ACTOR_CPU and a number: each CPU's idle task has tid 0 */
	u8 step;   /* enum lock_step */
	union {
		u8 type;	   /* enum lock_type */
		bool is_stack_cut; /* of a futex call: its stack lacks the outer frames */
	};
	u16 operation; /* of a futex call */
	u32 value;     /* what that expects, or its result */

	const struct stack *stack; /* the kernel's part, or for a futex call the user's; or NULL */

	union {
		const struct interned *name; /* LOCKDEP's, or NULL */
		u32 words[FUTEX_STATE_WORDS];
	};
};

#define ACTOR_CPU (1U << 31)
