// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *segment* is the part of a recording that one thread reads in the first pass (first_pass.h).
 *
 * Records have no index and no marker, so where one starts is only known from the one before. To
 * read a file on all cores regardless, it is cut blindly, and each segment *guesses* where its
 * first record starts. The guess is right if the previous segment ends just there; if not, the
 * segment is read again from where that one does end. So a wrong guess costs time, and never
 * changes a result.
 */
#pragma once

#include "session/chunks.h"
#include "session/machine_log.h"
#include "session/session.h"

/* Fixed, so that nothing depends on the number of threads. */
enum {
	SEGMENT_SIZE = 4 << 20
};

/* Returns the earlier of two times, of which 0 stands for none. */
static inline u64 earlier_time(u64 a, u64 b)
{
	return a && b ? MIN(a, b) : a | b;
}

struct file_segment {
	const struct data_part *part;
	u64 cut, next_cut; /* it has the records that start between these */

	u64 start, end; /* of the records that were read */
	enum reader_stop stop;
	int errnum;
	u64 damaged;
	struct session_totals totals;
	struct machine_log log;
	VECTOR(struct chunk) chunks;
	bool is_summed; /* set before reading to ask for `sums`, and cleared if there are none */
	struct sample_sums sums;
};

/* Forgets what was read. */
void segment__clear(struct file_segment *segment);

/* Returns false if nothing after the cut looks like a run of records. */
bool segment__guess_start(const struct file_segment *segment, bool swapped, u64 *start);

void segment__read(struct file_segment *segment, u64 start, const struct evlist *evlist,
		   struct record_reader *reader);
