// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the records that start and end threads, name them and map memory. A file holds them one
 * CPU's buffer after another, so they must be sorted by time before they are replayed into the
 * machine (see machine.h). All zeros is an empty timeline.
 */
#pragma once

#include "base/interner.h"
#include "data/sample.h"
#include "session/machine.h"

DEFINE_MAP(seen_threads, u64, bool);

enum {
	TIMELINE_RECENT_THREADS = 256
};

struct timeline {
	VECTOR(struct timeline_event) events;
	struct interner names;
	struct arena arena;
	struct seen_threads seen;
	u64 recently_seen[TIMELINE_RECENT_THREADS];
};

void timeline__exit(struct timeline *timeline);

/* Keeps an mmap, ksymbol, comm, fork or exit record, and ignores any other. False if damaged. */
MUST_CHECK bool timeline__add(struct timeline *timeline, struct record record, u64 time);

void timeline__see_thread_slowly(struct timeline *timeline, u32 pid, u32 tid, u64 time);

/* Notes that a sample's thread exists, in case no record says so. */
static inline void timeline__see_thread(struct timeline *timeline, u32 pid, u32 tid, u64 time)
{
	u64 thread = (u64)pid << 32 | tid;
	u64 *recent = &timeline->recently_seen[tid % TIMELINE_RECENT_THREADS];

	if (unlikely(*recent != thread)) {
		*recent = thread;
		timeline__see_thread_slowly(timeline, pid, tid, time);
	}
}

/* Adds what comes next in the file. @later must last until the replay. */
void timeline__append(struct timeline *timeline, const struct timeline *later);

void timeline__replay(struct timeline *timeline, struct machine *machine);
