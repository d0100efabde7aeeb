// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *use* sums up what one instruction, in one thread, did to the same bytes of one cache line.
 * Hardware samples and timer samples both become uses, and findings are drawn from those.
 */
#pragma once

#include "base/map.h"
#include "c2c/memory.h"
#include "hists/hists.h"

struct use_key {
	u64 code_offset; /* with `dso_id`, the instruction */
	u32 dso_id;
	u32 line; /* any number that stands for one line of memory */
	u32 task;
	u16 offset; /* in the line */
	u16 size;   /* 0 if unknown */
};

struct use {
	u64 address, time; /* of its earliest sample */
	u64 observations;  /* samples that showed the access */
	u64 writes;	   /* those in which it writes; an atomic does */
	u64 cost;	   /* timer samples that it is blamed for, or HITMs */
	u64 stalls;	   /* the part of that which is evidence: loads and atomics that stalled */
	bool reads, is_atomic;
};

DEFINE_MAP(uses, struct use_key, struct use);

static inline void use__add(struct use *sum, const struct use *part)
{
	if (!sum->observations || part->time < sum->time ||
	    (part->time == sum->time && part->address < sum->address)) {
		sum->address = part->address;
		sum->time = part->time;
	}
	sum->observations += part->observations;
	sum->writes += part->writes;
	sum->cost += part->cost;
	sum->stalls += part->stalls;
	sum->reads |= part->reads;
	sum->is_atomic |= part->is_atomic;
}

/* Returns the hist_key's `subject` for the stacks of a use: its line and its offset. */
static inline u64 use_key__subject(const struct use_key *key)
{
	return (u64)key->line << 16 | key->offset;
}

static inline void use_stacks__add(struct hists *stacks, const struct use_key *key,
				   const struct stack *stack)
{
	hists__add(stacks, (struct hist_key){ stack, use_key__subject(key), key->task, 0 },
		   (struct hist_count){ 1, 1 });
}
