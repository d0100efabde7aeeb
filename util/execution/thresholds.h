// SPDX-License-Identifier: GPL-2.0-only
/*
 * The numbers by which the model judges, where a recording does not say. Limits on memory and sizes
 * of the machine's own things are not here, but in the files that need them.
 */
#pragma once

/* These pair the records of one sleep, and the sleeps of one wait. */
enum {
	/*
	 * A wake-up can come while its thread is still leaving the CPU, which takes microseconds.
	 */
	LONGEST_SWITCH_NS = 50000,

	/*
	 * A thread that no release woke, and that sleeps on the same lock within this time, is
	 * still in one wait. A timed wait that is tried again does so at once.
	 */
	LONGEST_RETRY_NS = 200000,

	/*
	 * glibc's mutex wakes another waiter whenever a thread that has waited releases it. A
	 * thread that waits again without having done so never had the lock. It may have been
	 * preempted meanwhile, for about one turn of the scheduler.
	 */
	LONGEST_PREEMPTED_RETRY_NS = 5000000,

	/*
	 * Other mutexes wake only a queued thread, so a second call must follow at once to be a
	 * retry.
	 */
	LONGEST_MUTEX_RETRY_NS = 20000,

	/* A thread that exits this soon after a signal ended its wait was killed in that wait. */
	LONGEST_DEATH_NS = 100000000,

	/* A wait this long that ends with no wake-up may have been ended by a kill from outside. */
	SHORTEST_HANG_NS = 100000000,

	/* A woken thread waits for a CPU for a few turns of the scheduler at most. */
	LONGEST_QUEUEING_NS = 20000000,

	/* The futex words of one lock lie within so many bytes. glibc's rwlock has 56. */
	LARGEST_LOCK = 64,
};

/* These decide whether a group of waits is for a lock (reader/contention.h). */
enum {
	/*
	 * In a lock, at least so many waiters in a hundred go on to wake another. On PostgreSQL and
	 * RocksDB, the waiters of locks also woke, and those of an idle pool never did.
	 */
	LEAST_HANDOVER_PERCENT = 12,

	/*
	 * One thread that both waits and wakes once may be chance, so there must be two such cases.
	 */
	FEWEST_HANDOVERS = 2,

	/*
	 * Some thread is awake to hold a lock. The workers of an idle pool are awake for less than
	 * this.
	 */
	LEAST_AWAKE_PERCENT = 20,

	/*
	 * A lock's waiters take turns. In a pool, more than this share of the waiting is passed
	 * over.
	 */
	MOST_PASSED_OVER_PERCENT = 25,

	/*
	 * Names decide only if one thread woke this often, since a thread that is joined wakes
	 * once.
	 */
	FEWEST_NAMED_WAKES = 4,

	/*
	 * Threads come back to a lock, but pass a gate at the start or the end of a run only once.
	 */
	FEWEST_WAITS_PER_THREAD = 2,
};

/* These recognize a lock that is tried again after a sleep (reader/retried_locks.h). */
enum {
	/* A thread that sleeps for another reason may do so twice in a row, but seldom so often. */
	FEWEST_RETRIES = 4,

	/* Threads that exclude each other still start, and prepare their work, side by side. */
	MOST_ACCOMPANIED_PERCENT = 20,
};

/* These choose the observed sleep that stands in for one without a stack (reader/stand_ins.h). */
enum {
	/* A stand-in may be this many doublings longer or shorter, which is about tenfold. */
	FARTHEST_MAGNITUDE = 3,

	/* Polling seldom catches the shortest sleeps, so its stand-ins may differ by more. */
	FARTHEST_POLLED_MAGNITUDE = 8,

	/*
	 * But polling favours long sleeps, so they would stand in for too many. One that is longer
	 * than half a poll stands in only for sleeps that are at least half as long.
	 */
	SHORT_SLEEP_NS = 500000,
	LONGEST_POLLED_RATIO = 2,

	/*
	 * A stand-in comes from at most two epochs away. An epoch has this length, or in a long run
	 * a 64th of the run. The recorder leaves gaps of about a quarter of a second between its
	 * windows, so those epochs have several.
	 */
	SHORTEST_EPOCH_NS = 500000000,
	FARTHEST_EPOCH = 2,

	/*
	 * A recording counts as complete if so many of its sleeps have stacks. A few are always
	 * missed.
	 */
	COMPLETE_STACKS_PERCENT = 99,
};

/* These read a timer's samples. */
enum {
	/* Spinning counts for a lock that nothing else has shown only with this many samples. */
	FEWEST_SPIN_SAMPLES = 3,

	/*
	 * A timer that falls due in a very short run fires within this time of the next run's
	 * start.
	 */
	LATE_TIMER_NS = 50000,

	/*
	 * A sample this long before a short hold may be of the same code. It is one and a half
	 * ticks.
	 */
	SAMPLE_REACH_NS = 1500000,
};

/* These say which threads count, and whether they lacked CPUs. */
enum {
	/*
	 * A thread with less than this share of the busiest thread's CPU time would not fill a CPU.
	 * Nor would one that runs for less than this share of its sleep before.
	 */
	LEAST_WORK_PERCENT = 2,

	/*
	 * The program has as many threads as had work for this share of the time. Less is a brief
	 * peak.
	 */
	PEAK_PERCENT = 3,

	/*
	 * The lock reports say that CPUs were short if threads waited for one for this share of the
	 * usable CPU time. Every wake-up leaves a thread runnable for a moment, so less is normal.
	 */
	LEAST_SHORTAGE_PERCENT = 35,
};

/* These turn periods into steps for a replay (replay/replay.h). */
enum {
	/*
	 * A thread that left its CPU within this time before another came on is taken to have woken
	 * it. An idle CPU of a virtual machine takes up to about 100 microseconds to respond.
	 */
	LONGEST_HAND_OVER_NS = 150000,

	/*
	 * A longer wait for an idle CPU is taken for the doing of other programs, and is cut to
	 * this.
	 */
	LONGEST_WAKE_UP_NS = 500000,

	/*
	 * A process frees its memory before it tells others of its end, at about 100 ms for each
	 * GB.
	 */
	LONGEST_EXIT_NS = 300000000,

	/* The estimate of what recording cost is rough, so a replay takes off no more than this. */
	MOST_RECORDING_PERCENT = 50,

	/* Work is joined into steps of about this length, so that a thread's phases stay apart. */
	LONGEST_STEP_NS = 4000000,
};
