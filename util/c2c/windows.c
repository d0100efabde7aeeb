// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/windows.h"

enum {
	/* A finding has at least 1% of the HITMs, so a burst of that size spans two windows. */
	WINDOWS = 200,
};

void hitm_histogram__init(struct hitm_histogram *histogram, u64 first_time, u64 last_time)
{
	*histogram = (struct hitm_histogram){
		.first_time = first_time,
		.slot_ns = (last_time - first_time) / TIME_SLOTS + 1,
	};
}

static size_t slot_of(const struct hitm_histogram *histogram, u64 time)
{
	return MIN((time - histogram->first_time) / histogram->slot_ns, (u64)TIME_SLOTS - 1);
}

void hitm_histogram__add(struct hitm_histogram *histogram, u64 time)
{
	histogram->counts[slot_of(histogram, time)]++;
}

void hitm_histogram__merge(struct hitm_histogram *histogram, const struct hitm_histogram *more)
{
	for (size_t slot = 0; slot < TIME_SLOTS; slot++)
		histogram->counts[slot] += more->counts[slot];
}

void sample_windows__choose(struct sample_windows *windows, u64 wanted)
{
	u64 total = 0, before = 0;

	for (size_t slot = 0; slot < TIME_SLOTS; slot++)
		total += windows->hitms.counts[slot];
	windows->kept_share = total > wanted ? (double)wanted / (double)total : 1;
	windows->starts[0] = 0;
	for (size_t slot = 0; slot < TIME_SLOTS; slot++) {
		before += windows->hitms.counts[slot];
		windows->starts[slot + 1] = WINDOWS * (double)before / (double)MAX(total, 1);
	}
}

/* The HITMs of one slot are taken to be spread evenly over it. */
bool sample_windows__have(const struct sample_windows *windows, u64 time)
{
	const struct hitm_histogram *hitms = &windows->hitms;
	const double *start = &windows->starts[slot_of(hitms, time)];
	u64 within_slot = (time - hitms->first_time) % hitms->slot_ns;
	double position =
		start[0] + (start[1] - start[0]) * (double)within_slot / (double)hitms->slot_ns;

	return position - (double)(u32)position < windows->kept_share;
}
