// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the kernel's lock events, in time order, and emits their waits.
 *
 * It keeps a record for each open wait and no state for a lock as such, so an odd sequence costs
 * one wait and never a whole lock.
 */
#pragma once

#include "execution/reader/event.h"
#include "execution/reader/pauses.h"
#include "execution/reader/queues.h"

struct hold_key {
	u64 address;
	u64 actor;
};

struct open_hold {
	const struct interned *name;
	u64 since;
};

DEFINE_MAP(open_holds, struct hold_key, struct open_hold);
DEFINE_MAP(time_by_actor, u32, u64);

struct kernel_stack_key {
	const struct stack *stack;
	u64 actor; /* or ANY_ACTOR */
};

DEFINE_MAP(whole_stacks, struct kernel_stack_key, const struct stack *);

struct kernel_locks {
	struct execution *execution;
	u64 space;
	bool times_holds;
	struct lock_queues queues;
	struct time_by_actor last_ended;
	struct open_holds holds;
	struct pauses pauses;
	struct whole_stacks whole_stacks; /* the latest, for each stack in the kernel */
};

/* With @times_holds, it also emits how long each of LOCKDEP's locks was held. */
void kernel_locks__init(struct kernel_locks *locks, struct execution *execution, bool times_holds);
void kernel_locks__exit(struct kernel_locks *locks);

void kernel_locks__step(struct kernel_locks *locks, u64 time, const struct lock_event *event);

/* Emits the waits that are still open when the recording ends, at @time. */
void kernel_locks__finish(struct kernel_locks *locks, u64 time);
