// SPDX-License-Identifier: GPL-2.0-only
/*
 * The numbers by which diagnose judges. Those of the model are in execution/thresholds.h. Unless a
 * comment says otherwise, a share is of the CPU time that the program could have used.
 */
#pragma once

/* These decide what is a cause. */
enum {
	/* A run that is shorter than this is mostly the start of its process. */
	SHORTEST_DIAGNOSED_NS = 50000000,

	/*
	 * A lock or a shared line must cost this share. Two runs of one program differ by about as
	 * much.
	 */
	LEAST_CONTENTION_PERCENT = 5,

	/*
	 * A polled recording misses a lock's time in the kernel's futex calls, so less is enough
	 * there.
	 */
	LEAST_POLLED_LOCK_PERCENT = 3,

	/*
	 * Idle CPUs must cost this share, since every program has a start, an end and some bad
	 * luck.
	 */
	LEAST_IDLENESS_PERCENT = 10,

	/* Once the other causes have this share together, more CPUs are not the first remedy. */
	MOST_BESIDE_SHORTAGE_PERCENT = 10,

	/*
	 * While threads queue for CPUs, locks are a hidden limit if their waits come to this share
	 * of that queueing. Shorter waits are a side effect of holders being preempted.
	 */
	LEAST_HIDDEN_LIMIT_PERCENT = 15,
};

/* These name a phase (phases.h). */
enum {
	/*
	 * A function is parallel if other threads have this share of its samples, and not a stray
	 * few.
	 */
	LEAST_PARALLEL_PERCENT = 5,

	/*
	 * One function names a phase alone if it has this share of it. Otherwise the chief ones are
	 * listed.
	 */
	DOMINANT_FUNCTION_PERCENT = 75,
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
	/* If other programs took this share, the run says little about the program itself. */
	MOST_TAKEN_PERCENT = 15,

	/*
	 * A timer that counted less than this share of the used CPU time was off. Its clock differs
	 * a little.
	 */
	LEAST_TIMED_PERCENT = 90,

	/*
	 * Sharing of unproven cost is a doubt if it has this share of the CPU time that was used.
	 */
	NOTABLE_UNPROVEN_PERCENT = 25,

	/* That all threads slept explains a low use of the CPUs once it has this share. */
	NOTABLE_ASLEEP_PERCENT = 25,

	/*
	 * Recording that cost this share of the CPU time that was used may have shifted the causes.
	 */
	NOTABLE_RECORDING_PERCENT = 10,
};

/* This orders the timeline. */
enum {
	/* A thread that lived for less than this share of the run has a sliver, and comes last. */
	BRIEF_PERCENT = 2,
};
