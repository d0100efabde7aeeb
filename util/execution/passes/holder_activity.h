// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pass that sums up what the holders of each lock did while others waited for it.
 *
 * A holder shows itself only when it releases the lock, and nothing records when it took it. So the
 * pass goes back through the holder's periods from the release, and stops at the first that shows
 * that the lock was not held yet. That is a wait for that very lock, a sleep whose purpose is
 * unknown, or a stack that is outside the function that uses the lock.
 */
#pragma once

#include "execution/execution.h"
#include "hists/hists.h"

/*
 * The tag of a key is an enum actor_state, and the period is the others' waiting. Time on a CPU is
 * under the stack of the release, since samples are too rare to divide it. The samples are counted
 * beside it, under their own stacks.
 */
DEFINE_MAP(activity_by_lock, struct lock_id, struct hists);

struct stack_in_hold {
	const struct stack *stack, *release;
};

DEFINE_MAP(stacks_in_holds, struct stack_in_hold, bool);

/* All zeros is empty. */
struct holder_activity {
	struct execution *execution;
	struct activity_by_lock by_lock;
	struct stacks_in_holds is_inside; /* private */
};

void holder_activity__add_pass(struct holder_activity *activity, struct execution *execution);
void holder_activity__exit(struct holder_activity *activity);
