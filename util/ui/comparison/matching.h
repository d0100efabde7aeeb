// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs the rows of one table in two recordings, of programs that may have been rebuilt.
 *
 * Rows are first paired by all their key columns, except for addresses. A row that has a line's
 * "text" is known by that, and not by the line's number. The rows that are left are paired again
 * without what a rebuild or a new run changes, such as line numbers, thread ids, parameters and
 * folders, and last by their names alone. The later passes pair only what is unambiguous.
 */
#pragma once

#include "ui/view.h"

/* One of the two may be NULL, for a row that is new or has gone. */
struct row_pair {
	const void *after, *before;
};

typedef VECTOR(struct row_pair) row_pairs;

/* Appends the rows of @after in their order, and then those that have gone. Either may be empty. */
void sections__match_rows(const struct section *after, const struct section *before,
			  row_pairs *pairs);
