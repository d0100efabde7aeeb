// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares, moment by moment, the CPUs that a program wanted with those that it had. It marks each
 * period of the windows with two shares of its length:
 *
 * - *Crowded* is the time in which more threads wanted a CPU than the program may use.
 * - *Spare* is the time in which fewer threads had work than it could have kept busy.
 *
 * A working thread still has work while it waits for a lock, a disk or something unknown. So a CPU
 * that such a wait leaves idle is not spare, and the code that runs meanwhile is not to blame.
 */
#pragma once

#include "execution/replay/windows.h"

struct cpu_demand {
	double cpus; /* The program may use so many. A quota makes that a fraction. */

	/*
	 * It had threads for so many of them, apart from brief peaks. A program that never had work
	 * for two threads counts as having threads for all.
	 */
	u32 capacity;

	double asleep_ns; /* For so much of the run, no thread wanted a CPU. */

	/* Threads waited long for so much CPU time that their limits would have allowed them. */
	double withheld_ns;

	/*
	 * This share of that is explained neither by other programs nor by a quota. The scheduler
	 * then kept threads on one CPU, as it would again.
	 */
	float own_queueing_share;
};

struct cpu_demand cpu_demand__mark(struct windows *windows);

/* Returns, for each actor, the share of its time on a CPU that was crowded. The caller frees it. */
float *windows__crowded_shares(const struct windows *windows);
