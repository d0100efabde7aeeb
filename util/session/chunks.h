// SPDX-License-Identifier: GPL-2.0-only
/*
 * Indexes a recording as *chunks*, which are the units of work that a scan gives to its threads. A
 * chunk is a range of whole records that fits into a processor's cache, or one block of a
 * compressed part. It can be decoded without any other chunk.
 */
#pragma once

#include "session/counters.h"
#include "session/deferred_chains.h"
#include "session/sample_sums.h"

enum {
	CHUNK_SIZE = 120 << 10
};

struct chunk {
	struct data_part range;
	u32 record_types; /* a bit for each type of kernel record in it, samples included */
	u64 first_sample_time, first_record_time; /* the second is of its other kernel records */
	struct counter_baseline baseline;
};

/* The sums of all the samples in a run of chunks. They can be listed, but no longer searched. */
struct summed_chunks {
	size_t first, count;
	struct sample_sums sums;
};

struct chunk_index {
	VECTOR(struct chunk) chunks; /* in file order */
	VECTOR(struct summed_chunks) summed;
	struct deferred_chains deferred;
};

/* Returns the record's bit in `record_types`, or 0 if it is not one of the kernel's. */
static inline u32 record__type_bit(const struct record *record)
{
	return record->type < 32 ? 1U << record->type : 0;
}

void chunk_index__delete(struct chunk_index *index);

/* Gives each chunk its baseline, in a further pass, if any samples carry counters. */
MUST_CHECK struct error *chunk_index__read_counters(struct chunk_index *index,
						    const struct perf_data *data);
