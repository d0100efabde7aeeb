// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a step graph (steps.h) on an ideal machine. The threads that have work share its CPUs
 * equally, and no other program runs there. A *scenario* says how many CPUs there are, and what
 * about the program is to be different.
 */
#pragma once

#include "execution/replay/steps.h"

/* Each of these is a share, from 0 to 1. All zeros changes nothing. */
struct work_change {
	float removed;	     /* So much of the thread's work is not done at all. */
	float divided;	     /* So much of it is spread over `width` CPUs, unless a lock is held. */
	float spare_divided; /* So is this much of the work that it did while CPUs were spare. */
};

struct scenario {
	double cpus, width;
	bool *is_removed;	     /* by object: no thread waits for it any more */
	struct work_change *changes; /* by actor */

	/*
	 * In an open-ended run, threads would work for this time, which they spent in endless
	 * waits.
	 */
	double freed_ns;
};

struct thread_outcome {
	double end_ns;	   /* from the start of the graph */
	u32 avoided_waits; /* It was spared so many delays and dependencies. */
};

/* Fills in one of @outcomes for each of the graph's threads. */
void step_graph__run(const struct step_graph *graph, const struct scenario *scenario,
		     struct thread_outcome *outcomes);
