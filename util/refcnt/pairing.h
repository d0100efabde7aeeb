// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the gets of a leaked object that have no matching put.
 *
 * A put does not say which reference it releases, so each possible pair of a get and a put is given
 * a score, its *fit*. A put can't match a later get. The best match is a get in the same call of
 * the same function. Next is a get that it matched in objects that were released properly, and then
 * the nearest get in the call tree. Each get is tried as the unmatched one, and the best pairing of
 * the others wins.
 */
#pragma once

#include "refcnt/backtrace.h"

struct unmatched_get {
	const char *place;
	const char *through; /* the function that handed it the reference, or NULL */
	u64 references;	     /* that it is left with; 0 if it would only fit nearly as well */
	bool is_init;
	bool is_put_at_times;	/* by the function that made it */
	bool is_put_by_holders; /* in most released objects, a nested put answered it */
	u32 stack;
};

typedef VECTOR(struct unmatched_get) unmatched_get_list;

struct place_pair {
	const char *get, *put;
};

DEFINE_MAP(count_by_place, const char *, u32);
DEFINE_MAP(count_by_pair, struct place_pair, u32);

struct balance_counts {
	struct count_by_place examples_with; /* a get, or a put, at that place */
	struct count_by_pair examples_balancing;
};

/* Which gets and puts balanced each other in the properly released objects of one class. */
struct release_patterns {
	struct backtraces *backtraces;
	size_t object_size;
	struct balance_counts by_owner, by_inner_place;
	struct count_by_place
		put_by_holders; /* the examples in which a nested put answered a get */
	struct count_by_place handing_out_one, handing_out_several; /* by the place of the init */
};

void release_patterns__init(struct release_patterns *patterns, struct backtraces *backtraces,
			    const struct object_class *class, size_t object_size);
void release_patterns__exit(struct release_patterns *patterns);

/* Appends the gets in a leaked object's @history that may be unmatched, likeliest first. */
void release_patterns__find_unmatched(const struct release_patterns *patterns,
				      const struct history *history,
				      unmatched_get_list *candidates);
