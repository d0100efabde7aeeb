// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the blocks of the heap that the allocation tracer saw, and finds the one at an address. The
 * tracer follows only some blocks of a program that allocates many, so an address may have none.
 */
#pragma once

#include "data/c2c_events.h"
#include "hists/input.h"
#include "session/scan.h"

struct heap_block {
	u64 address, size;
	u64 from, until; /* when it was allocated and freed; `until` may be UINT64_MAX */
	const struct address_space *space;
	const struct stack *stack; /* starts inside the call of the allocator; or NULL */
	u64 reach;		   /* private: the highest end of this block and those before it */
};

/* All zeros has no blocks. */
struct heap {
	VECTOR(struct heap_block) blocks; /* by address */
};

static inline bool evsel__is_allocation(const struct evsel *evsel)
{
	return evsel__is_dummy(evsel) && !strcmp(evsel->name, ALLOCATION_EVENT);
}

/* Has @scan fill @heap. The input's filter does not apply, since a block may be older than it. */
void heap__subscribe(struct heap *heap, struct analysis_input *input, struct scan *scan);
void heap__exit(struct heap *heap);

/* Returns the block that held @address at @time, or NULL. A forked process has its parent's. */
const struct heap_block *heap__find(const struct heap *heap, const struct address_space *space,
				    u64 address, u64 time);
