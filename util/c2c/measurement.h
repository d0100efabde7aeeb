// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out what running in parallel cost, from the control run of `c2c record --measure`.
 *
 * The same work takes more CPU time in parallel than on one CPU, by as much as it waits for cache
 * lines. That holds only if the threads seldom wait for each other, so the figure may be declined.
 */
#pragma once

#include "data/c2c_events.h"

struct measurement {
	double slowdown; /* CPU time in parallel over that on one CPU; NAN without a figure */
	const char
		*decline; /* why a control run gave no figure, as in "its threads spin"; or NULL */
};

struct measurement measurement__of(const struct control_run *control);

/* Whether sharing that has @percent of the CPU time would have cost far more than was measured. */
bool measurement__contradicts(const struct measurement *measurement, double percent);

/* Whether there is a cost, which sharing with @percent of the CPU time can account for. */
bool measurement__confirms(const struct measurement *measurement, double percent);
