// SPDX-License-Identifier: GPL-2.0-only
/*
 * Merges the equal stacks of a `struct stacks` (view.h) and sums their weights, for the exports.
 * All zeros is an empty set.
 */
#pragma once

#include "base/interner.h"
#include "ui/view.h"

struct stack_sum {
	const u32 *frames; /* ids in `names`, outermost first; at least one */
	size_t depth;
	size_t origin; /* as given to stack_set__add() */
	u64 samples, weight;
};

struct stack_set {
	VECTOR(struct stack_sum) sums;
	struct interner names; /* escaped */
	struct interner keys;
	char separator; /* if set, no name has it: a colon takes its place */
};

void stack_set__exit(struct stack_set *set);

/* Stacks of different origins are kept apart. */
void stack_set__add(struct stack_set *set, const struct stacks *stacks, u32 origin);

/* By the frames' names, then by origin, whatever the threads did. Add no more after it. */
void stack_set__sort(struct stack_set *set);

static inline const char *stack_set__name(const struct stack_set *set, u32 id)
{
	return set->names.by_id.items[id]->bytes;
}
