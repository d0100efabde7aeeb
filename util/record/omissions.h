// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the processes that belong to the recorded program, but that go on without being recorded.
 * They become the *omissions* of the recording's environment (data/env.h), so that no report takes
 * the recording for the whole program.
 */
#pragma once

#include "data/env.h"
#include "record/recorded_threads.h"

struct reported_exit {
	pid_t pid;
	u64 time;
	char *name; /* NULL until the process has been seen running after that time */
};

/* All zeros suspects nobody. */
struct omission_finder {
	/* The exits since the last poll, and the earlier ones whose processes went on running. */
	VECTOR(struct reported_exit) exits;
};

void omission_finder__exit(struct omission_finder *finder);
void omission_finder__note(struct omission_finder *finder, const struct record *record, u64 time);

/*
 * The kernel takes its events off a process that executes a setuid program, and reports that as an
 * exit. Call this after each round of draining the rings, to catch such a process while it runs.
 */
void omission_finder__poll(struct omission_finder *finder, const struct recorded_threads *threads);

/* Adds those processes to @env. */
void omission_finder__add_privileged(const struct omission_finder *finder, struct env *env);

/* Adds the descendants of -p that this user may not record. */
void env__add_refused(struct env *env, const pid_list *pids);

/* Adds the processes that the command has left running. Their real work may be still to come. */
void env__add_left_running(struct env *env, const struct recorded_threads *threads);
