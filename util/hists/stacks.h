// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples and their periods, counted by their whole stack.
 *
 * Each distinct frame and each distinct stack is kept once, under a dense id, and nothing is named.
 * The counts are the same for any number of threads; the ids and the order of the entries are not.
 */
#pragma once

#include "hists/hists.h"
#include "session/sample_filter.h"

enum frame_trait {
	FRAME_IN_KERNEL = 1 << 0,
	FRAME_RETURNS = 1 << 1, /* it is a return address, so the call lies before it */
};

/* A location and its traits, in whole words. */
struct frame_place {
	u64 offset;
	u64 dso_and_traits;
};

/* In whole words too: hashing a key that was just stored in halves stalls the processor. */
struct stack_key {
	u64 stack_and_event; /* the stack's id, and the evsel's index */
	u64 task_and_cpu;    /* the cpu is 0 unless asked for */
};

/* The value is private: the id, plus one, of the stack that is this frame alone. */
DEFINE_MAP(frame_places, struct frame_place, u32);
DEFINE_MAP(stack_counts, struct stack_key, struct hist_count);

/* All zeros is empty. */
struct stack_hists {
	struct frame_places frames; /* a frame's position is its id */
	struct interner stacks; /* u32 frame ids: the sample's ip, then its stack from the leaf */
	struct stack_counts counts;
};

struct stack_request {
	const struct sample_filter *filter;
	size_t most_frames; /* with 0, a stack is the sample's ip alone */
	bool by_cpu;
};

void stack_hists__exit(struct stack_hists *hists);

MUST_CHECK struct error *stack_hists__collect(struct stack_hists *hists, struct session *session,
					      const struct stack_request *request);

static inline u32 frame_place__dso_id(struct frame_place place)
{
	return (u32)(place.dso_and_traits >> 32);
}

static inline const struct interned *stack_hists__stack(const struct stack_hists *hists,
							struct stack_key key)
{
	return hists->stacks.by_id.items[key.stack_and_event >> 32];
}

static inline u32 stack_key__event(struct stack_key key)
{
	return (u32)key.stack_and_event;
}

static inline u32 stack_key__task(struct stack_key key)
{
	return (u32)(key.task_and_cpu >> 32);
}

static inline u32 stack_key__cpu(struct stack_key key)
{
	return (u32)key.task_and_cpu;
}
