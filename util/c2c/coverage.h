// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the samples that c2c could examine, and why it could not examine the others. A report may
 * claim "no sharing" only for what it examined, so one with too little coverage is inconclusive.
 */
#pragma once

#include "base/strbuf.h"
#include "ui/view.h"

enum sample_fate {
	SAMPLE_EXAMINED, /* its access has an address, or it had no access to shared memory */
	SAMPLE_IN_KERNEL,
	SAMPLE_NOT_TAKEN,	/* the thread ran in the kernel, or slept */
	SAMPLE_IN_BRIEF_THREAD, /* A new thread's timer starts afresh, and its thread ended first.
				 */
	SAMPLE_LOST,
	SAMPLE_IN_GENERATED_CODE,
	SAMPLE_IN_MISSING_BINARY,
	SAMPLE_IN_UNDECODED_CODE,
	SAMPLE_WITHOUT_ADDRESS,
	SAMPLE_FROM_ZEN3,
	SAMPLE_WITHOUT_LOADS,
	SAMPLE_NOT_TESTED, /* It stands for HITMs on lines of which too little was kept to judge. */
	SAMPLE_FATES,
};

/* Counts samples, and for time that was not sampled, the samples that it would have had. */
struct coverage {
	u64 of[SAMPLE_FATES];
	u64 parallel[SAMPLE_FATES]; /* These may have shared memory with a thread beside them. */
};

static inline void coverage__add(struct coverage *coverage, enum sample_fate fate, u64 samples,
				 u64 parallel)
{
	coverage->of[fate] += samples;
	coverage->parallel[fate] += parallel;
}

u64 coverage__total(const struct coverage *coverage);

static inline double coverage__percent(const struct coverage *coverage)
{
	return percent_of(coverage->of[SAMPLE_EXAMINED], coverage__total(coverage));
}

/*
 * Returns the share of all samples in which sharing could hide: those that were not examined,
 * although they may have shared memory with a thread that ran beside them.
 */
double coverage__hidden_percent(const struct coverage *coverage);

/* Returns why too little was examined to say that nothing is shared, or NULL if enough was. */
const char *coverage__doubt(const struct coverage *coverage);

/* Appends a sentence on what was examined and what was not. @whole is as in "the CPU time". */
void coverage__describe(const struct coverage *coverage, const char *whole, struct strbuf *out);

/* Returns a sentence of advice about the part that raised the doubt. */
const char *coverage__remedy(const struct coverage *coverage);

/* Adds the data section "unexamined", with a row for each reason that applies. */
void coverage__view(const struct coverage *coverage, struct view *view);
