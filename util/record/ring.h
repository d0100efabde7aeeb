// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the ring buffer into which the kernel writes one CPU's records.
 *
 * Records are read in two steps, so that the recorder can look at the side band of all rings before
 * it writes any sample. First ring__next_unseen() shows each record once. Then ring__take() hands
 * over the bytes up to an earlier ring__mark(), and ring__release() lets the kernel reuse them.
 */
#pragma once

#include "base/strbuf.h"
#include "data/record_reader.h"

/* To initialize it, set `page` and zero the rest. Positions only ever grow. */
struct ring {
	struct perf_event_mmap_page *page;
	u64 taken, mark, seen;
	u64 head; /* the kernel's position, as last read */
	u64 head_at_release;
	u64 reported_lost; /* the sum of its LOST records */
	bool was_full;	   /* at any time, if only nearly */
	bool ends_full;	   /* It was full after its last record, so no LOST record could follow. */
	u16 largest_record;
	struct strbuf unwrapped;
};

void ring__exit(struct ring *ring);

void ring__mark(struct ring *ring);

/* The record is read-only, and lasts until the next call. Returns false after the last. */
bool ring__next_unseen(struct ring *ring, struct record *record);

/* Returns up to @most more bytes before the mark, which may end inside a record; 0 at the mark. */
size_t ring__take(struct ring *ring, size_t most, const u8 **bytes);

void ring__release(struct ring *ring);
