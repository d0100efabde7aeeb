// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lists the *sites* of one object's history: its gets, or its puts, that were made at one stack,
 * with the frame that owns them (see backtrace.h).
 *
 * The *first call* is the one in which the init's owner had the object made. Where that call left
 * just one reference, what else it did cancels out, and has no sites.
 */
#pragma once

#include "refcnt/backtrace.h"

struct operation_site {
	const struct stack_tally *tally;
	const struct backtrace *backtrace;
	size_t owner;
	bool is_in_first_call;

	/* For pairing.c. */
	u64 unpaired;
	bool is_paired_with_nested;
	s64 fit_without; /* of the best pairing that leaves one of its references over */
};

typedef VECTOR(struct operation_site) operation_site_list;

struct history_sites {
	operation_site_list gets, puts; /* in the order of the history; an init counts as a get */
	s64 handed_out; /* the references that the first call left; 0 if the count started at 0 */
};

void history_sites__init(struct history_sites *sites, const struct history *history,
			 struct backtraces *backtraces, size_t object_size);
void history_sites__exit(struct history_sites *sites);

static inline const struct traced_frame *owner_of(const struct operation_site *site)
{
	return &site->backtrace->frames.items[site->owner];
}

/* The number of frames from the owner outwards. */
static inline size_t depth_of(const struct operation_site *site)
{
	return site->backtrace->frames.count - site->owner;
}

/* Where the operation itself stands. One call of a constructor can have several such places. */
static inline const char *inner_place(const struct operation_site *site)
{
	return site->backtrace->frames.items[site->backtrace->starts_in_wrapper].place;
}

/* Whether a library made it, for a caller that may or may not have been given the reference. */
static inline bool is_made_by_library(const struct operation_site *site)
{
	return site->tally->kind == OPERATION_GET &&
	       site->backtrace->frames.items[site->backtrace->starts_in_wrapper].is_in_library;
}

/*
 * How many frames of a library @put shares with @get, plus one; 0 unless one call of it made both.
 */
size_t depth_in_same_library_call(const struct operation_site *get,
				  const struct operation_site *put);

/* Whether one call of one function owns both. */
bool are_in_same_call(const struct operation_site *a, const struct operation_site *b);
bool is_met_in_same_call(const struct operation_site *site, const operation_site_list *others);
