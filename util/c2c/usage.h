// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who used which bytes of which lines: the evidence that findings are drawn from, in one form for
 * hardware and timer samples. All zeros is empty.
 */
#pragma once

#include "base/map.h"
#include "c2c/memory.h"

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
	u64 sightings;	   /* samples that showed the access */
	u64 writes;	   /* those in which it writes; an atomic does */
	u64 cost;	   /* timer samples that it is blamed for, or HITMs */
	u64 stalls;	   /* the part of that which is evidence: loads and atomics that stalled */
	bool reads, is_atomic;
};

DEFINE_MAP(uses, struct use_key, struct use);

static inline void use__add(struct use *sum, const struct use *part)
{
	if (!sum->sightings || part->time < sum->time ||
	    (part->time == sum->time && part->address < sum->address)) {
		sum->address = part->address;
		sum->time = part->time;
	}
	sum->sightings += part->sightings;
	sum->writes += part->writes;
	sum->cost += part->cost;
	sum->stalls += part->stalls;
	sum->reads |= part->reads;
	sum->is_atomic |= part->is_atomic;
}
