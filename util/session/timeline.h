// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gathers what happened to threads and their memory. A file holds that ring by ring, so it has to
 * be sorted by time before the machine is told. All zeros is an empty timeline.
 */
#pragma once

#include "base/interner.h"
#include "data/sample.h"
#include "session/machine.h"

DEFINE_MAP(thread_set, u64, bool);

enum {
	TIMELINE_RECENT_THREADS = 256
};

struct timeline {
	VECTOR(struct happening) happenings;
	struct interner names;
	struct arena arena;
	struct thread_set sighted;
	u64 recently_sighted[TIMELINE_RECENT_THREADS];
};

void timeline__exit(struct timeline *timeline);

/* Keeps an mmap, ksymbol, comm or fork record, and ignores any other. False if it is damaged. */
MUST_CHECK bool timeline__add(struct timeline *timeline, const struct evlist *evlist,
			      struct record record);

void timeline__sight_slowly(struct timeline *timeline, u32 pid, u32 tid, u64 time);

/* Notes that a sample's thread exists, in case no record says so. */
static inline void timeline__sight(struct timeline *timeline, u32 pid, u32 tid, u64 time)
{
	u64 thread = (u64)pid << 32 | tid;
	u64 *recent = &timeline->recently_sighted[tid % TIMELINE_RECENT_THREADS];

	if (unlikely(*recent != thread)) {
		*recent = thread;
		timeline__sight_slowly(timeline, pid, tid, time);
	}
}

/* Adds what comes next in the file. @later must last until the replay. */
void timeline__append(struct timeline *timeline, const struct timeline *later);

void timeline__replay(struct timeline *timeline, struct machine *machine);
