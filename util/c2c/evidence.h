// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the evidence that findings are drawn from: which threads used which bytes (usage.h), and
 * whether they did so at the same time.
 *
 * A HITM (a load of a line that another core had modified) proves that by itself. A timer sample
 * does not, because sharing costs nothing when threads run on one core or take turns. So timer
 * samples are tested for *overlap*. A sample of thread A overlaps one of thread B if B's was taken
 * on another CPU, between two of A's that are at most a period apart.
 */
#pragma once

#include "c2c/counts.h"
#include "c2c/coverage.h"
#include "c2c/usage.h"
#include "hists/input.h"
#include "session/scan.h"

struct thread_pair {
	u32 line;
	u32 thread, other; /* equal for the count of all the thread's samples on the line */
};

struct code_pair {
	struct location code, other;
};

DEFINE_MAP(line_overlaps, struct thread_pair, u64);
DEFINE_MAP(code_overlaps, struct code_pair, u64);

struct timer_totals {
	u64 samples;
	u64 with_address; /* that blame an access */
	u64 interleaved;  /* that follow another thread's on the same CPU */
	u64 cpu_changes;  /* that follow one on another CPU, or on an unknown one */
	u64 parallel;	  /* that overlap a sample of any other thread's */
};

struct evidence {
	struct analysis_input *input;
	u64 line_size;
	bool keeps_stacks;

	u64 total_cost; /* all HITMs; or all timer samples, also those missed in the kernel */
	u64 samples;
	struct coverage coverage;
	struct uses uses;
	struct hists stacks; /* of the uses' cost, if they are kept: see use_stacks__add() */

	bool is_timed; /* and then: */
	struct timer_totals timer;
	struct line_overlaps line_overlaps;
	struct code_overlaps code_overlaps;
};

/* Whether the recording has timer samples with registers, and no memory samples. */
bool evidence__is_timed(const struct evlist *evlist);

/* Has @scan fill in all but the first three members, which must be set. */
void evidence__subscribe_to_timer(struct evidence *evidence, struct scan *scan);

/* Fills in the cost and the coverage from the @totals of hardware samples. */
void evidence__count_hardware(struct evidence *evidence, const struct c2c_counts *totals);

void evidence__exit(struct evidence *evidence);

/*
 * Returns the share of a thread's samples that must overlap for sharing to count. Threads that take
 * turns reach a few percent by chance. On a busy machine, half of the share that ran in parallel at
 * all is enough.
 */
static inline double evidence__least_overlap(const struct evidence *evidence)
{
	const struct timer_totals *timer = &evidence->timer;
	double parallel = timer->samples ? (double)timer->parallel / (double)timer->samples : 1;

	return MIN(MAX(parallel / 2, 0.02), 0.1);
}
