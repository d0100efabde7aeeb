// SPDX-License-Identifier: GPL-2.0-only
/*
 * The *survey* is a first scan of the recording. Whether a sleep is for a lock shows only in how
 * the threads behave over the whole run, and the stream must know that when the sleep begins. So
 * the survey collects the wake graph, and has contention.h judge it. It also sums up each actor's
 * life, and reads the limits.
 */
#pragma once

#include "execution/execution.h"
#include "execution/reader/contention.h"
#include "execution/reader/stand_ins.h"
#include "execution/reader/tracepoints.h"

/* A thread that is older than the recording has been in this state from its start. */
struct first_state {
	const struct task *task;
	enum thread_state state;
};

/* All zeros is empty. */
struct survey {
	struct wake_graph graph;
	struct wait_classes classes;
	struct stand_ins stand_ins;
	VECTOR(struct first_state) first_states;
};

/* Also fills in the actors of @execution, and teaches its sites the program's lock wrappers. */
MUST_CHECK struct error *survey__run(struct survey *survey, struct execution *execution,
				     const struct lock_tracepoints *tracepoints);
void survey__exit(struct survey *survey);
