// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests whether different CPUs used some memory at the same time, from line samples (usage.h).
 *
 * Two samples are never quite simultaneous, and those of a rarely sampled line are far apart. So
 * the test counts the samples that another CPU's preceded within a time, for several *scales* of
 * time. It compares each count with what the threads would give if they used the memory all the
 * time. The shortest scale that has enough samples decides. Threads that take turns at the memory
 * fall far short there, even if each of them used every byte in the end.
 *
 * The results for several lines can be added up, which is how an array is judged.
 */
#pragma once

#include "c2c/evidence.h"

/* Each scale but the first is four times the one before it. */
enum time_scale {
	SCALE_INSTANT, /* a sixth of the time between a CPU's samples */
	SCALE_PERIOD,  /* that time itself, usually 0.25 ms */
	SCALE_4_PERIODS,
	SCALE_16_PERIODS,
	SCALE_64_PERIODS,
	SCALE_256_PERIODS,
	SCALE_WHOLE_RUN,
};

/* Some bytes of a line, and whether only writes of them count. */
struct byte_use {
	byte_set bytes;
	bool only_writes;
};

/* Counts only pairs of samples in which at least one writes. All zeros is a sum of nothing. */
struct overlap {
	double observed[SCALE_WHOLE_RUN], expected[SCALE_WHOLE_RUN];
	double cross_pairs, own_pairs; /* in the whole run: of two threads, and of one */
	u64 first_count, second_count; /* of the samples that match each use */
	u64 stays; /* of the first: those that follow one of the same thread without a gap */
	u64 in_short_tasks; /* those that don't, although they are in a loop at one address */
};

struct overlap_verdict {
	bool is_simultaneous;
	enum time_scale scale; /* that decided */
};

struct overlap_tester;

/* @samples are all that the evidence has, in time order. */
struct overlap_tester *overlap_tester__new(const struct evidence *evidence,
					   const line_sample_list *samples);
void overlap_tester__delete(struct overlap_tester *tester);

/*
 * Counts how often a @first use followed a @second one, in @count samples that are in time order.
 */
struct overlap overlap_tester__run(struct overlap_tester *tester, const struct line_sample *samples,
				   size_t count, struct byte_use first, struct byte_use second);

/* Returns the length of @scale, in nanoseconds. */
u64 overlap_tester__length(const struct overlap_tester *tester, enum time_scale scale);

void overlap__add(struct overlap *sum, const struct overlap *part);

/* Over the whole run, any two threads that used the memory count as simultaneous. */
struct overlap_verdict overlap__judge(const struct overlap *overlap);

/*
 * The same for one part of @whole. If the whole shows turns, at a scale no longer than the part's,
 * that holds for the part too, unless its own samples clearly say otherwise.
 */
struct overlap_verdict overlap__judge_part(const struct overlap *part, const struct overlap *whole);
