// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the kernel's lock events, in time order, and enters their waits in the totals.
 *
 * It keeps a record for each open wait and no state for a lock as such, so an odd sequence costs
 * one wait and never a whole lock.
 */
#pragma once

#include "lock/pauses.h"

struct hold_key {
	u64 address;
	u64 actor;
};

struct hold {
	const struct interned *name;
	u64 since;
};

DEFINE_MAP(open_holds, struct hold_key, struct hold);
DEFINE_MAP(time_by_actor, u32, u64);

struct kernel_stack_key {
	const struct stack *stack;
	u64 actor; /* or ANY_ACTOR */
};

DEFINE_MAP(whole_stacks, struct kernel_stack_key, const struct stack *);

struct kernel_locks {
	struct wait_totals *totals;
	u64 space;
	bool is_lockdep;
	bool times_holds;

	/* These start as zeros. */
	struct waits waits;
	struct time_by_actor last_ended;
	struct open_holds holds;
	struct pauses pauses;
	struct whole_stacks whole_stacks; /* the latest, for each stack in the kernel */
};

void kernel_locks__exit(struct kernel_locks *locks);

void kernel_locks__step(struct kernel_locks *locks, u64 time, const struct lock_event *event);

/* Enters the waits that are still open when the recording ends, at @time. */
void kernel_locks__conclude(struct kernel_locks *locks, u64 time);
