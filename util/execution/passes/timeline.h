// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pass that keeps what each actor did when. It keeps only what was observed: a sleep whose
 * purpose or wake-up is an estimate becomes one period of unknown purpose, up to the switch that
 * ends it.
 */
#pragma once

#include "execution/execution.h"

struct timeline_lane {
	VECTOR(struct period) periods; /* in time order; those on a CPU are all ACTOR_WORKING */
	size_t joined;		       /* private: so many of them are final */
	u64 width;		       /* private: shorter periods are joined */
};

/* All zeros is empty. */
struct execution_timeline {
	struct timeline_lane *lanes; /* by actor */
	size_t lane_count;
	bool is_coarse; /* Some short stretches show only their chief state. */
};

/* It keeps about @most_periods, or all if that is SIZE_MAX. Only then does it grow with the run. */
void execution_timeline__add_pass(struct execution_timeline *timeline, struct execution *execution,
				  size_t most_periods);
void execution_timeline__exit(struct execution_timeline *timeline);
