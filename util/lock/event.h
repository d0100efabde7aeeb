// SPDX-License-Identifier: GPL-2.0-only
/* One step of a task towards a lock, whichever tracepoint told of it. */
#pragma once

#include "base/interner.h"
#include "lock/lock_type.h"

enum lock_step {
	STEP_REQUEST,  /* LOCKDEP: it wants the lock, which may well be free */
	STEP_WAIT,     /* it starts to wait */
	STEP_OBTAIN,   /* its wait ends with the lock */
	STEP_GIVE_UP,  /* its wait ends without */
	STEP_ACQUIRED, /* LOCKDEP: it has the lock, whether or not it waited */
	STEP_RELEASE,  /* LOCKDEP: it lets go of the lock, or of its request */
};

struct lock_event {
	u64 address;
	u32 task;
	u32 actor; /* a thread, or ACTOR_CPU and a number: each CPU's idle task has tid 0 */
	u8 step;   /* enum lock_step */

	/* Only STEP_WAIT has the rest. */
	u8 type;		      /* enum lock_type */
	const struct interned *name;  /* or NULL */
	const struct interned *stack; /* the kernel's return addresses, leaf first; or NULL */
};

#define ACTOR_CPU (1U << 31)

static inline size_t lock_event__size(enum lock_step step)
{
	return step == STEP_WAIT ? sizeof(struct lock_event) : offsetof(struct lock_event, name);
}
