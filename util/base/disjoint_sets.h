// SPDX-License-Identifier: GPL-2.0-only
/*
 * Union-find over the numbers from 0 on. Each number starts as a set of its own, and needs no
 * adding. All zeros is ready for use.
 */
#pragma once

#include "base/vector.h"

typedef VECTOR(u32) disjoint_sets;

/* Returns the least number in the set of @member, which stands for that set. */
static inline u32 disjoint_sets__find(disjoint_sets *sets, u32 member)
{
	while (sets->count <= member)
		vector__push(sets, (u32)sets->count);
	while (sets->items[member] != member)
		member = sets->items[member] = sets->items[sets->items[member]];
	return member;
}

static inline void disjoint_sets__join(disjoint_sets *sets, u32 one, u32 other)
{
	u32 a = disjoint_sets__find(sets, one), b = disjoint_sets__find(sets, other);

	sets->items[MAX(a, b)] = MIN(a, b);
}
