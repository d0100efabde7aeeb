// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the chunks of one scan. Each thread has a reader, which decodes a chunk and hands every
 * sample and record in it to the consumers that have subscribed to it. Only scan.c and
 * ordered_scan.c use this.
 */
#pragma once

#include "base/parallel.h"
#include "session/chunks.h"
#include "session/scan.h"

struct chunk_readers {
	const struct scan *scan;
	u32 record_types;		     /* that any consumer wants */
	VECTOR(const struct chunk *) chunks; /* that have anything of interest, in file order */
	struct chunk_reader *readers;
	unsigned int count;
};

/* Makes a reader for each thread that the scan can use, and starts the consumers' workers. */
void chunk_readers__init(struct chunk_readers *readers, const struct scan *scan);

/* Finishes the workers, and warns of the samples that could not be decoded. */
void chunk_readers__exit(struct chunk_readers *readers);

/* Visits the sums of @run in place of its samples. Returns false if they are not exact. */
bool chunk_readers__take_sums(struct chunk_readers *readers, unsigned int thread,
			      const struct summed_chunks *run);

/* Visits what @chunk holds. Items are queued in @batch, which is NULL if no consumer has any. */
MUST_CHECK struct error *chunk_readers__read(struct chunk_readers *readers, unsigned int thread,
					     const struct chunk *chunk, struct batch *batch);
