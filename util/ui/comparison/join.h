// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares two recordings, as a join of their views on the key columns (matching.h).
 *
 * A table whose rows have an amount gains the columns "before", "after", "change",
 * "change_percent" and "comparison", and the baseline's measures. A row that has gone stays, with
 * measures of 0. The greatest significant changes (noise.h) come first, and a row opens into the
 * join of what its two sides open into. A record gains the baseline's measures. Every other
 * section is that of the later recording.
 *
 * Where rows have an inclusive amount, those columns compare that, and the same five with the
 * prefix "own_" compare the row's own amount. A change in either is significant. Rows that changed
 * themselves come before those that changed only through what they call.
 */
#pragma once

#include <stdio.h>

#include "ui/view.h"

/* The start of each row of a joined table. */
struct joined_row {
	const void *after, *before; /* one may be NULL */
	bool is_significant;
	bool has_own_change; /* its own amount in the first series changed significantly */
	double size;	 /* of the change in the first series; for noise, of the greater amount */
	size_t position; /* before sorting */
};

/* Whether @section is a joined table. */
bool section__is_joined(const struct section *section);

/*
 * Adds the joined sections and stacks to @joined. Both views must outlive it. Inclusive amounts are
 * compared only if the two recordings have @like_stacks.
 */
void views__join(const struct view *after, const struct view *before, bool like_stacks,
		 struct view *joined);
