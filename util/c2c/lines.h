// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the set of shared cache lines, and finds the one that a sample belongs to.
 *
 * A line's *name* is its struct c2c_memory (memory.h), and one line can have several names. Two
 * names are joined if they were seen at the same physical address during overlapping times. The
 * times must overlap because a page can be freed and reused.
 */
#pragma once

#include "base/map.h"
#include "c2c/memory.h"

#define C2C_UNRANKED UINT32_MAX

struct c2c_shared_line {
	u64 address;  /* the lowest at which it was seen to be shared */
	u64 ranked;   /* what the display counts */
	u64 cost;     /* HITMs and peer snoops; 0 once they have gone to `same_as` */
	u32 same_as;  /* the position of the name that stands for the line, maybe its own */
	u32 rank;     /* among the lines that are shown, or C2C_UNRANKED */
	u32 use_rank; /* among those that have `uses`, likewise */
};

DEFINE_MAP(c2c_line_names, struct c2c_memory, struct c2c_shared_line);

struct c2c_residence_key {
	u64 physical_address, name; /* the position of the name */
};

struct c2c_period {
	u64 first, last;
};

/* When each name was seen at each physical address. */
DEFINE_MAP(c2c_residences, struct c2c_residence_key, struct c2c_period);
DEFINE_MAP(c2c_residence_index, u64, u32);

enum {
	C2C_BLOOM_BITS = 1 << 16
};

/* All zeros is empty. */
struct c2c_shared_lines {
	struct c2c_line_names names;
	struct c2c_residences residences;

	/* The rest is valid after c2c_shared_lines__seal(). */
	size_t count;
	VECTOR(struct c2c_residences_entry)
	periods; /* joined residences, by physical address and time */
	struct c2c_residence_index first_periods; /* by physical address */
	u64 bloom_filter[C2C_BLOOM_BITS / 64];	  /* of both addresses; it spares searches */
};

void c2c_shared_lines__exit(struct c2c_shared_lines *lines);

/* @physical_address is that of the line's first byte, or 0. */
void c2c_shared_lines__add(struct c2c_shared_lines *lines, struct c2c_memory memory,
			   const struct c2c_shared_line *part, u64 physical_address, u64 time);
void c2c_shared_lines__merge(struct c2c_shared_lines *lines, const struct c2c_shared_lines *more);

/* Joins the names of each line, after the last addition. */
void c2c_shared_lines__seal(struct c2c_shared_lines *lines);

/* NULL if the line is not shared. */
const struct c2c_shared_line *c2c_shared_lines__find(const struct c2c_shared_lines *lines,
						     struct c2c_memory memory, u64 physical_address,
						     u64 time);
