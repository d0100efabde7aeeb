// SPDX-License-Identifier: GPL-2.0-only
/* The numbers by which the lock reports judge. Those of the model are in execution/thresholds.h. */
#pragma once

enum {
	/*
	 * A lock limits the program if it cost this share of the wall time, and of the time in
	 * which threads had work. Two runs of one program on a quiet machine differ by about as
	 * much.
	 */
	LIMITING_LOCK_PERCENT = 5,

	/*
	 * While threads queue for CPUs, a lock counts only if it cost this share of that queueing.
	 * Any lock has some waits then, because its holders are preempted.
	 */
	LEAST_BESIDE_QUEUEING_PERCENT = 25,

	/*
	 * With more of the events lost, or of the time unexplained, a limiting lock could hide
	 * twice over.
	 */
	MOST_UNSEEN_PERCENT = 2 * LIMITING_LOCK_PERCENT,

	/*
	 * A wait that never ended casts doubt on the report once it has lasted for this share of
	 * the run.
	 */
	LONG_STUCK_PERCENT = 25,

	/*
	 * A part of a lock's cost gets a sentence if it has this share. So there are four at most.
	 */
	NOTABLE_PART_PERCENT = 25,

	/*
	 * An unfinished wait is shown from this length on. A shorter one was just under way at the
	 * end.
	 */
	SHORTEST_STUCK_NS = 10000000,

	/*
	 * A holder's running time is divided among functions only with this many samples. With
	 * fewer, a single sample would move more than a twentieth of it.
	 */
	FEWEST_HOLDER_SAMPLES = 20,

	/* A thread is named beside a function if it has this share of it, and not a stray wait. */
	LEAST_THREAD_PERCENT = 5,

	/*
	 * Text leaves out what is too small to matter: the details of a lock with less than this
	 * share of the worst lock's cost, and an overhead of less than this share of the wall time.
	 */
	NOTICEABLE_PERCENT = 1,

	/* A comparison takes a total wait to vary by this share between runs. */
	WAIT_VARIATION_PERCENT = 5,
};
