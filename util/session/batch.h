// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *batch* holds the items that consumers queued while one chunk was read. A merge combines sorted
 * batches into one stream in time order. Only ordered_scan.c uses them.
 *
 * A chunk mostly holds the records of one CPU, which are in order already. So a batch seldom needs
 * sorting, and about one batch for each CPU is being merged at any time.
 */
#pragma once

#include "session/scan.h"

struct batch_item {
	u64 time;
	u32 word : 28; /* where it starts in `words` */
	u32 consumer : 4;
	u32 size;
};

struct batch {
	VECTOR(struct batch_item) items;
	VECTOR(u64) words;
	size_t rank; /* its chunk's place in the file, which decides among equal times */
};

void batch__delete(struct batch *batch);

/* Empties the batch, keeping its memory. */
void batch__reset(struct batch *batch, size_t rank);
void batch__sort(struct batch *batch);

/* A place in the merged stream. */
struct merge_point {
	u64 time;
	size_t rank;
};

struct batch_merge {
	VECTOR(struct merge_head) heap;
	VECTOR(struct batch *) spent; /* for the owner to take back */
};

/* Deletes the batches that it still has. */
void batch_merge__exit(struct batch_merge *merge);

/* Takes over a sorted batch. */
void batch_merge__add(struct batch_merge *merge, struct batch *batch);

/* Consumes every item before @limit. */
MUST_CHECK struct error *batch_merge__drain(struct batch_merge *merge, struct merge_point limit,
					    const struct scan_consumer *consumers);
