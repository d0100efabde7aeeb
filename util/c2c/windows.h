// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the times for which the line samples (usage.h) of a hardware recording are kept.
 *
 * Every HITM counts toward the cost of its line, and is itself the proof of a conflict. Line
 * samples only have to tell false sharing from true, so a part of them is enough. They are kept in
 * many short *windows*, which are spaced evenly by the count of HITMs and not by the clock. So
 * there are windows wherever the HITMs lie, however briefly.
 */
#pragma once

#include "base/types.h"

enum {
	TIME_SLOTS = 4096
};

/* Counts the HITMs in each of TIME_SLOTS equal slots of time. */
struct hitm_histogram {
	u64 first_time, slot_ns;
	u64 counts[TIME_SLOTS];
};

void hitm_histogram__init(struct hitm_histogram *histogram, u64 first_time, u64 last_time);
void hitm_histogram__add(struct hitm_histogram *histogram, u64 time);

/* Both histograms must be of the same times. */
void hitm_histogram__merge(struct hitm_histogram *histogram, const struct hitm_histogram *more);

struct sample_windows {
	struct hitm_histogram hitms;

	/* This is the number of windows before each slot, with a fraction. */
	double starts[TIME_SLOTS + 1];
	double kept_share;
};

/* Lays out windows that hold about @wanted of the HITMs, once `hitms` has counted them all. */
void sample_windows__choose(struct sample_windows *windows, u64 wanted);

bool sample_windows__have(const struct sample_windows *windows, u64 time);
