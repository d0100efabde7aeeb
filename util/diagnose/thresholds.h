// SPDX-License-Identifier: GPL-2.0-only
/* The numbers by which diagnose judges. Those of the model are in execution/thresholds.h. */
#pragma once

/* These decide what is a cause. */
enum {
	/* A run that is shorter than this is mostly the start of its process. */
	SHORTEST_DIAGNOSED_NS = 50000000,

	/*
	 * A cause must gain this share of the wall time. Every program has a start, an end, and
	 * moments with more threads than CPUs. In pigz, zstd, lbzip2 and x264 those seldom pass 5%.
	 */
	LEAST_GAIN_PERCENT = 10,

	/* A lock or a cache line needs less, since a sound program has next to no contention. */
	LEAST_CONTENTION_GAIN_PERCENT = 5,

	/*
	 * A lock whose waits add up to less than this share of the wall time is not worth a replay.
	 */
	LEAST_SUSPECT_PERCENT = 1,
};

/* These say how much of a suspect's CPU time a fix would save. */
enum {
	/*
	 * An instruction is taken to keep this share of its contended time once its line is
	 * private.
	 */
	UNCONTENDED_PERCENT = 20,

	/*
	 * A thread that sleeps again within this much CPU time found nothing to do. To be woken, to
	 * take a mutex and to go back to sleep costs 5 to 20 microseconds in a virtual machine.
	 */
	LONGEST_NEEDLESS_RUN_NS = 30000,

	/* To start and to join a thread is taken to cost its parent this much time. */
	THREAD_START_NS = 20000,
};

/* These name a phase (code_roles.h). */
enum {
	/*
	 * A function is parallel if other threads have this share of its samples, and not a stray
	 * few.
	 */
	LEAST_PARALLEL_PERCENT = 5,

	/* With fewer samples, one thread may have them all by chance. Then the callers decide. */
	FEWEST_SERIAL_SAMPLES = 10,

	/* One function or process names a phase alone if it has this share of it. */
	DOMINANT_PERCENT = 75,
};

/* These choose a lock's remedy. */
enum {
	/*
	 * The remedy names what the holder did if that has this share of its time on or off a CPU.
	 */
	CHIEF_ACTIVITY_PERCENT = 25,

	/*
	 * With this share of the running time inside the lock's own functions, the section is
	 * already short.
	 */
	HEAVY_OVERHEAD_PERCENT = 12,

	/* With an overhead of this share of the waiting, taking the lock less often helps most. */
	NOTABLE_OVERHEAD_PERCENT = 25,
};

/* These decide what the conclusion mentions. */
enum {
	/* If other programs took this share of its CPUs, the threads seldom ran side by side. */
	MOST_TAKEN_PERCENT = 15,

	/*
	 * A timer that counted less than this share of the used CPU time was off. Its clock differs
	 * a little.
	 */
	LEAST_TIMED_PERCENT = 90,

	/* The dependencies count as observed if this share of the sleeps has a recorded wake-up. */
	LEAST_WAKE_UPS_PERCENT = 90,

	/*
	 * Sharing of unproven cost is a doubt if it has this share of the CPU time that was used.
	 */
	NOTABLE_UNPROVEN_PERCENT = 25,

	/*
	 * That all threads slept explains a low use of the CPUs once it has this share of the run.
	 */
	NOTABLE_ASLEEP_PERCENT = 25,

	/*
	 * Recording that cost this share of the CPU time that was used may have shifted the causes.
	 */
	NOTABLE_RECORDING_PERCENT = 10,

	/* Text shows a row of the critical path, or a process, if it has this share of the run. */
	NOTABLE_ROW_PERCENT = 5,

	/* Forecasts that differ by less than this share are told as one. */
	SAME_FORECAST_PERCENT = 3,
};

/* This orders the timeline. */
enum {
	/* A thread that lived for less than this share of the run has a sliver, and comes last. */
	BRIEF_PERCENT = 2,
};
