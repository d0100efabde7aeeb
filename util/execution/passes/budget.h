// SPDX-License-Identifier: GPL-2.0-only
/* The pass that divides the time of all the recorded threads, and says how well it was seen. */
#pragma once

#include "execution/execution.h"

/* The five times don't overlap, and add up to the threads' lifetimes within the recording. */
struct time_budget {
	u64 wall_ns, threads;
	u64 running_ns;
	u64 spinning_ns;  /* in a loop of the program's, or for a lock of the kernel's */
	u64 runnable_ns;  /* preempted, or woken and not yet running */
	u64 lock_wait_ns; /* asleep, up to the wake-up */
	u64 other_wait_ns;

	u64 sleeps, sleeps_with_stack;
	u64 estimated_wait_ns; /* of both kinds of waiting: sleeps that a stand-in describes */
	u64 unknown_wait_ns;   /* of the other waiting: sleeps with no stack, and no stand-in */
	u64 throttled_ns;      /* as in the limits */
	u64 paused_ns;	       /* of the wall time, without the kernel's contention events */
	u64 recording_cost_ns; /* for its owner to fill in */

	const struct execution *execution;
	bool *is_counted; /* private: by actor */
};

/* @budget starts as zeros, and is complete when the passes have finished. */
void time_budget__add_pass(struct time_budget *budget, struct execution *execution);
void time_budget__exit(struct time_budget *budget);

static inline u64 time_budget__on_cpu(const struct time_budget *budget)
{
	return budget->running_ns + budget->spinning_ns;
}

static inline u64 time_budget__total(const struct time_budget *budget)
{
	return time_budget__on_cpu(budget) + budget->runnable_ns + budget->lock_wait_ns +
	       budget->other_wait_ns;
}

/* Whether the threads had work for more CPUs than they got. */
bool time_budget__lacks_cpus(const struct time_budget *budget);
