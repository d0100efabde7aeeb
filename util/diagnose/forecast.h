// SPDX-License-Identifier: GPL-2.0-only
/*
 * The *forecast* says how long the recorded work would take on other numbers of CPUs, with the
 * threads that the program started.
 *
 * The *ceiling* is the time that would remain if its pools grew with the machine. There all
 * parallel code (code_roles.h) takes no time, except while it holds a lock.
 */
#pragma once

#include "base/vector.h"

enum {
	MOST_FORECAST_CPUS = 64
};

struct forecast_point {
	u64 cpus, wall_ns;
	double speedup; /* over one CPU */
};

/* All zeros is none. */
struct forecast {
	VECTOR(struct forecast_point) points; /* by ascending CPUs */
	u64 ceiling_ns;
	const char *ceiling_limit; /* It says what takes most of that time, as in "the lock big". */
};

struct diagnosis;

/* Fills in the diagnosis's forecast. */
void diagnosis__make_forecast(struct diagnosis *diagnosis);

/* Returns the time that the recorded work would take on so many CPUs. */
double diagnosis__forecast_for(const struct diagnosis *diagnosis, u32 cpus);
