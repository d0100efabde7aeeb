// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the gets of a leaked object that no put answered.
 *
 * A put does not say whose reference it gives back, so gets and puts are paired by how well they
 * fit: a put can't answer a later get; it most likely answers one that the same call of the same
 * function made; then one that it answered in the objects that were released; then the nearest in
 * the call tree. Each get is tried as the one left over, and the best pairing of the rest wins.
 */
#pragma once

#include "refcnt/backtrace.h"

struct unmatched_get {
	const char *place;
	const char *through; /* the function that handed it the reference, or NULL */
	bool is_likely;	     /* else it would fit nearly as well */
};

typedef VECTOR(struct unmatched_get) unmatched_get_list;

struct place_pair {
	const char *get, *put;
};

DEFINE_MAP(count_by_place, const char *, u32);
DEFINE_MAP(count_by_pair, struct place_pair, u32);

/* What the released objects of one class show. */
struct release_patterns {
	struct backtraces *backtraces;
	size_t object_size;
	struct count_by_place examples_with; /* a get, or a put, owned at that place */
	struct count_by_pair examples_balancing;
};

void release_patterns__init(struct release_patterns *patterns, struct backtraces *backtraces,
			    const struct object_class *class, size_t object_size);
void release_patterns__exit(struct release_patterns *patterns);

/* Appends the candidates for a leaked object's history, best first. */
void release_patterns__find_unmatched(const struct release_patterns *patterns,
				      const struct history *history,
				      unmatched_get_list *candidates);
