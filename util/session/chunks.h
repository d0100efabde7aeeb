// SPDX-License-Identifier: GPL-2.0-only
/*
 * The unit in which scans share out their work: a stretch of whole records that fits a processor's
 * cache, and that can be decoded with no knowledge of the others.
 */
#pragma once

#include "base/parallel.h"
#include "session/counters.h"
#include "session/deferred_chains.h"
#include "session/scan.h"

enum {
	CHUNK_SIZE = 120 << 10
};

struct chunk {
	struct data_part range;
	u64 first_time; /* of its earliest sample */
	struct counter_baseline baseline;
};

struct chunk_index {
	VECTOR(struct chunk) chunks; /* in file order; only those with samples */
	struct deferred_chains deferred;
};

void chunk_index__delete(struct chunk_index *index);

/* Gives each chunk its baseline, in a further pass, if any samples carry counters. */
MUST_CHECK struct error *chunk_index__read_counters(struct chunk_index *index,
						    const struct perf_data *data);

/* One thread's means to read chunks, with the state of the scan's worker. */
struct chunk_reader {
	_Alignas(PARALLEL_ALIGNMENT) struct record_reader records;
	const struct perf_data *data;
	struct counter_values counters;
	const struct deferred_chains *deferred;
	struct progress *progress;
	chain_buffer joined;
	u64 damaged;
	void *worker;
};

/* The readers of one scan. */
struct chunk_team {
	struct session *session;
	const struct scan_workers *workers;
	struct chunk_reader *readers;
	unsigned int size;
};

/* Starts a worker for each thread that the scan can use. */
void chunk_team__init(struct chunk_team *team, struct session *session,
		      const struct scan_workers *workers);

/* Finishes the workers, and warns of the samples that they could not decode. */
void chunk_team__exit(struct chunk_team *team);

MUST_CHECK struct error *chunk_reader__visit(struct chunk_reader *reader, const struct chunk *chunk,
					     sample_visitor *visit, void *context);
