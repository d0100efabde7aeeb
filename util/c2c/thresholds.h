// SPDX-License-Identifier: GPL-2.0-only
/*
 * The numbers by which c2c judges. A *pair* is two samples that touched the same memory at about
 * the same time (overlap.h). Each comment gives the reason for its number. Together the numbers are
 * held against programs with known answers by tools/check-sharing, which a change must pass.
 */
#pragma once

/* These test whether CPUs used some memory at the same time (overlap.h, concurrency.h). */
enum {
	/*
	 * The shortest scale of time is this part of the timer's period. While one CPU takes a
	 * sample, the others stall less, so it must be well above the microseconds that this takes.
	 */
	INSTANTS_PER_PERIOD = 6,

	/* Threads use memory in turn if under one in so many of the expected pairs is observed. */
	SHORTFALL = 4,

	/*
	 * A scale decides only with this many pairs, observed or expected. Where 8 are expected,
	 * chance alone gives a shortfall in 3 of 1,000 cases.
	 */
	FEWEST_PAIRS = 8,

	/*
	 * One line overrules the verdict on its whole array only with this many pairs of its own.
	 */
	FEWEST_TO_CONTRADICT = 5,

	/*
	 * Tasks that follow each other on two threads seem to meet in up to this share of samples.
	 */
	PERCENT_MET_BY_CHANCE = 15,

	/* A running thread may be taken for a sleeping one in this share of the cases. */
	TOLERATED_MISSES_PERCENT = 5,

	/* Beyond this many periods, threads that take turns would too often seem to run at once. */
	LONGEST_GAP = 8,
};

/* These classify one line (classify_line.c). */
enum {
	/* Each side of a conflict needs this many samples, since a stray one may be misplaced. */
	FEWEST_SAMPLES_PER_SIDE = 4,

	/*
	 * A writer is a rival if it has one sample for so many of the other's. The ratio is large
	 * because the store buffer hides most stores from a timer.
	 */
	RARE_WRITE_RATIO = 200,

	/* Bytes are private if pairs of one thread outnumber pairs of two threads by this ratio. */
	MINOR_USER_RATIO = 40,

	/*
	 * A line needs this many HITMs. Fewer come about whenever data is set up and handed over.
	 */
	FEWEST_HITMS = 5,

	/* Threads that take turns meet once a turn, and never in this many samples in a row. */
	SHORTEST_EPISODE = 16,

	/*
	 * A line that moves costs both sides, so a sample of one explains only so many of the
	 * other.
	 */
	MOST_COST_PER_OTHER_SAMPLE = 30,
};

/* These classify an array, whose lines have too few samples to be judged alone. */
enum {
	/* The same instructions must share this many lines. Fewer may be members of one struct. */
	FEWEST_ARRAY_LINES = 8,

	/*
	 * In a parallel loop this many lines are enough, since the loop shows that it is an array.
	 */
	FEWEST_INTERLEAVED_LINES = 4,

	/* A verdict needs this many pairs on the same bytes, from at least two lines. */
	FEWEST_ARRAY_REPEATS = 12,
	MOST_PAIRS_FROM_ONE_LINE = 8,

	/* Pairs of two threads count in both orders, so twice as many of those are needed. */
	FEWEST_ARRAY_CROSS_PAIRS = 2 * FEWEST_ARRAY_REPEATS,

	/* Elements are private if pairs of one thread outnumber pairs of two by this ratio. */
	REPEATS_PER_CROSS_PAIR = 10,
};

/* These decide what is a finding. */
enum {
	/* A finding needs this share of the CPU time, or of the HITMs. A fix would gain no more. */
	LEAST_FINDING_PERCENT = 1,

	/*
	 * A finding has evidence of cost if this share of its samples stalled on a load or an
	 * atomic. Programs whose samples all follow plain stores ran as fast as their padded twins.
	 */
	LEAST_STALLED_PERCENT = 25,

	/*
	 * A comparison takes a finding's cost to vary by this share between runs. It depends on
	 * which cores the threads got, and on how long they ran side by side.
	 */
	PLACEMENT_VARIATION_PERCENT = 14,
};

/* These decide whether "nothing found" may be said (conclusion.c, coverage.h). */
enum {
	/* With this many samples, the smallest finding would have two. */
	FEWEST_JUDGED_SAMPLES = 200,

	/*
	 * Threads ran side by side if this many samples show it, and not only those of a start-up.
	 */
	FEWEST_PARALLEL_SAMPLES = 20,

	/*
	 * Threads were confined to one CPU if they took this many turns there, and changed it less.
	 */
	FEWEST_TURNS = 10,

	/*
	 * Sharing stalls the very accesses that could not be examined, so all of their time may be
	 * its cost. This share of the program's own code is too much to pass over.
	 */
	MOST_HIDDEN_IN_PROGRAM = 10,

	/*
	 * This limit includes the kernel. It is higher because the program's own data is not shared
	 * there, and healthy runs of sort and of a compiler spend 13 to 18% of their time in it.
	 */
	MOST_HIDDEN = 25,
};

/* These read the control run of --measure (measurement.h). */
enum {
	/* A run with less CPU time than this is mostly the start of its process. */
	SHORTEST_MEASURED_NS = 100000000,

	/*
	 * With more of the CPU time in spinning or in switches, the two runs did different work. On
	 * three programs with frequent barriers, the figure was wrong each time.
	 */
	MOST_WAITING_PERCENT = 10,

	/* A context switch costs about this much, with the cache misses after it. */
	SWITCH_NS = 3000,

	/* With less CPU time than this share of the wall time, the threads hardly met. */
	LEAST_CPU_OF_WALL_PERCENT = 115,

	/* Runs whose wall times differ by less than this share may both have run for a set time. */
	SAME_WALL_PERCENT = 2,

	/* Two runs of one program differ by up to this share of their CPU time. */
	MEASUREMENT_NOISE_PERCENT = 15,

	/* A finding with less than this share is within that noise, and can't be contradicted. */
	LEAST_TESTED_PERCENT = 10,
};
