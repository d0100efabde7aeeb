// SPDX-License-Identifier: GPL-2.0-only
/*
 * Estimates the CPU time that recording added to the program's threads. It counts the samples, the
 * context switches, the new programs and the threads that inherited events, at the costs of
 * data/lock_events.h.
 */
#pragma once

#include "execution/passes/budget.h"
#include "session/scan.h"

/* All zeros has seen nothing. */
struct recording_cost {
	bool are_tracepoints_closed;
	u64 threads, threads_with_tracepoints; /* that started during the recording */
	u64 execs;
};

void recording_cost__subscribe(struct recording_cost *cost, struct scan *scan);

/* Call it after the scan. The result is part of the CPU time of @budget, and so is no larger. */
u64 recording_cost__estimate(const struct recording_cost *cost, const struct session *session,
			     const struct time_budget *budget);

/*
 * Returns the cost as a share of the CPU time. For a program that mostly sleeps, that would say
 * little about the delay, so it is a share of the wall time if that is longer.
 */
double recording_cost__percent(const struct time_budget *budget);

/* Returns a sentence. */
const char *recording_cost__describe(const struct time_budget *budget, struct arena *arena);
