// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the samples that c2c could examine, and why it could not examine the others. A report may
 * claim "no sharing" only for what it examined, so one with too little coverage is inconclusive.
 */
#pragma once

#include "base/strbuf.h"

enum sample_fate {
	SAMPLE_EXAMINED, /* its access has an address, or it had no access to shared memory */
	SAMPLE_IN_KERNEL,
	SAMPLE_NOT_TAKEN, /* the thread ran in the kernel, or slept */
	SAMPLE_LOST,
	SAMPLE_IN_GENERATED_CODE,
	SAMPLE_IN_MISSING_BINARY,
	SAMPLE_IN_UNDECODED_CODE,
	SAMPLE_WITHOUT_ADDRESS,
	SAMPLE_FROM_ZEN3,
	SAMPLE_WITHOUT_LOADS,
	SAMPLE_FATES,
};

/* Counts samples, and for time that was not sampled, the samples that it would have had. */
struct coverage {
	u64 of[SAMPLE_FATES];
};

u64 coverage__total(const struct coverage *coverage);

static inline double coverage__percent(const struct coverage *coverage)
{
	return percent_of(coverage->of[SAMPLE_EXAMINED], coverage__total(coverage));
}

/* Whether most of the samples were examined. */
static inline bool coverage__suffices(const struct coverage *coverage)
{
	return coverage__percent(coverage) > 50;
}

/* Appends a sentence on what was examined and what was not. @whole is as in "the CPU time". */
void coverage__describe(const struct coverage *coverage, const char *whole, struct strbuf *out);

/* Returns a sentence of advice about the largest part that was not examined. */
const char *coverage__remedy(const struct coverage *coverage);
