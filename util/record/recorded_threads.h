// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows which threads the events are attached to, from the records of forks, execs and exits.
 *
 * Each CPU has its own ring, so an exit may be seen before its fork. Each thread therefore keeps
 * the latest time of each, and the order in which they are noted does not matter.
 */
#pragma once

#include "base/map.h"
#include "data/record_reader.h"
#include "record/procfs.h"

struct recorded_thread {
	u32 pid;
	u64 start_time; /* of its fork or its latest exec; 0 if it is older than the recording */
	u64 exit_time;	/* or 0 */
	bool is_stale;	/* it had exited by the last sweep */
};

DEFINE_MAP(recorded_by_tid, u32, struct recorded_thread);

/* All zeros knows no thread. */
struct recorded_threads {
	bool follows_forks; /* new threads inherit the events */
	struct recorded_by_tid by_tid;
	size_t count_after_sweep;
};

void recorded_threads__exit(struct recorded_threads *threads);

/* Ignores all records but those of forks, execs and exits. */
void recorded_threads__note(struct recorded_threads *threads, const struct record *record,
			    u64 time);

/* Whether the thread was being recorded at @time. If its fork was lost, its process decides. */
bool recorded_threads__have(const struct recorded_threads *threads, u32 pid, u32 tid, u64 time);

/* Returns how many threads are being recorded now. */
size_t recorded_threads__count(const struct recorded_threads *threads);

/* Appends each process that has a thread that is being recorded now. */
void recorded_threads__add_processes(const struct recorded_threads *threads, pid_list *pids);

/* Call this between two rounds of draining the rings. It forgets threads that are long gone. */
void recorded_threads__sweep(struct recorded_threads *threads);

/* A thread that executes a program takes the id of its process's leader, which exits first. */
static inline bool recorded_thread__is_alive(const struct recorded_thread *thread)
{
	return thread->start_time >= thread->exit_time;
}
