// SPDX-License-Identifier: GPL-2.0-only
/* How the time of all the recorded threads divides, and how well the recording saw it. */
#pragma once

#include "ui/view.h"

/* The five times don't overlap, and add up to the threads' lifetimes within the recording. */
struct time_budget {
	u64 wall_ns, threads;
	u64 running_ns;
	u64 spinning_ns;  /* in a loop of the program's, or for a lock of the kernel's */
	u64 runnable_ns;  /* preempted, or woken and not yet running */
	u64 lock_wait_ns; /* asleep, up to the wake-up */
	u64 other_wait_ns;

	u64 sleeps, sleeps_with_stack;
	u64 unknown_wait_ns;   /* the other waits that have no stack, and no example to stand in */
	u64 paused_ns;	       /* of the wall time, without the kernel's contention events */
	u64 recording_cost_ns; /* an estimate of what it added to the threads' own time */
};

static inline u64 time_budget__total(const struct time_budget *budget)
{
	return budget->running_ns + budget->spinning_ns + budget->runnable_ns +
	       budget->lock_wait_ns + budget->other_wait_ns;
}

/* The budget as one record for JSON and CSV, and as a table for text. It outlives the view. */
struct section time_budget__data(const struct time_budget *budget);
struct section time_budget__table(const struct time_budget *budget, struct view *view);
