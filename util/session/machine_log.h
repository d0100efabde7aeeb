// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the records that start and end threads, name them and map memory. A file holds them one
 * CPU's buffer after another, so they must be sorted by time before they are replayed into the
 * machine (see machine.h). All zeros is an empty log.
 */
#pragma once

#include "base/interner.h"
#include "data/sample.h"
#include "session/machine.h"

DEFINE_MAP(seen_threads, u64, bool);

enum {
	LOG_RECENT_THREADS = 256
};

struct machine_log {
	VECTOR(struct logged_event) events;
	struct interner names;
	struct arena arena;
	struct seen_threads seen;
	u64 recently_seen[LOG_RECENT_THREADS];
};

void machine_log__exit(struct machine_log *log);

/* Keeps an mmap, ksymbol, comm, fork or exit record, and ignores any other. False if damaged. */
MUST_CHECK bool machine_log__add(struct machine_log *log, struct record record, u64 time);

void machine_log__see_thread_slowly(struct machine_log *log, u32 pid, u32 tid, u64 time);

/* Notes that a sample's thread exists, in case no record says so. */
static inline void machine_log__see_thread(struct machine_log *log, u32 pid, u32 tid, u64 time)
{
	u64 thread = (u64)pid << 32 | tid;
	u64 *recent = &log->recently_seen[tid % LOG_RECENT_THREADS];

	if (unlikely(*recent != thread)) {
		*recent = thread;
		machine_log__see_thread_slowly(log, pid, tid, time);
	}
}

/* Adds what comes next in the file. @later must last until the replay. */
void machine_log__append(struct machine_log *log, const struct machine_log *later);

void machine_log__replay(struct machine_log *log, struct machine *machine);
