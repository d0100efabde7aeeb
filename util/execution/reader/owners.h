// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the holders of locks in a polled recording, which has no releases. The C library's mutexes
 * and rwlocks name their owner, and that thread's own samples show where it was meanwhile.
 *
 * The owner may be deep inside what its critical section calls. So its stack is cut at the first
 * function of the program's that calls a lock function, which is the one that holds the lock.
 */
#pragma once

#include "execution/execution.h"

DEFINE_MAP(owner_by_lock, struct lock_id, const struct task *);
DEFINE_MAP(holding_stacks, const struct stack *, const struct stack *);

/* All zeros, apart from the execution, knows no owner. */
struct lock_owners {
	struct execution *execution;
	struct owner_by_lock by_lock; /* as last seen; NULL if there was none */
	struct holding_stacks holding;
	struct stack_index known;
};

void lock_owners__exit(struct lock_owners *owners);

/* Returns the stack on which @owner held a lock from @from to @until, or NULL. */
const struct stack *lock_owners__find_stack(struct lock_owners *owners, const struct task *owner,
					    u64 from, u64 until);
