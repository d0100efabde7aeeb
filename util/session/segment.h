// SPDX-License-Identifier: GPL-2.0-only
/*
 * One thread's share of the first pass.
 *
 * Records have no index and no marker, so where one starts is only known from the one before. To
 * read a file on all cores regardless, it is cut blindly, and each segment *guesses* where its
 * first record starts. The guess is right if the previous segment ends just there; if not, the
 * segment is read again from where that one does end. So a wrong guess costs time, and never
 * changes a result.
 */
#pragma once

#include "session/chunks.h"
#include "session/timeline.h"

/* Fixed, so that nothing depends on the number of threads. */
enum {
	SEGMENT_SIZE = 4 << 20
};

struct segment {
	const struct data_part *part;
	u64 cut; /* it has the records that start in the SEGMENT_SIZE bytes from here */

	u64 start, end; /* of the records that were read */
	enum reader_stop stop;
	int errnum;
	u64 damaged;
	struct session_totals totals;
	struct timeline timeline;
	VECTOR(struct chunk) chunks;
};

/* Forgets what was read. */
void segment__clear(struct segment *segment);

/* Returns false if nothing after the cut looks like a run of records. */
bool segment__guess_start(const struct segment *segment, bool swapped, u64 *start);

void segment__read(struct segment *segment, u64 start, const struct evlist *evlist,
		   struct record_reader *reader);
