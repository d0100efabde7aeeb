// SPDX-License-Identifier: GPL-2.0-only
#include "ui/comparison/noise.h"

#include <math.h>

enum {
	FEWEST_DRIFTING_ROWS = 3
};

/* A table has thousands of rows, and a stall that moves between two of them moves many samples. */
static const double standard_errors = 5.5;
static const double run_variation = 0.12;
static const double greatest_drift = 1.4;
static const double well_sampled_error = 0.2;

static bool is_well_sampled(struct amount amount)
{
	return amount.value && amount.error <= well_sampled_error * (double)amount.value;
}

static int compare_ratios(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

double amount_pairs__drift(const struct amount_pair *pairs, size_t count, double otherwise)
{
	AUTO_VECTOR(double) ratios = { 0 };

	for (const struct amount_pair *pair = pairs; pair < pairs + count; pair++) {
		if (is_well_sampled(pair->after) && is_well_sampled(pair->before))
			vector__push(&ratios,
				     (double)pair->after.value / (double)pair->before.value);
	}
	if (ratios.count < FEWEST_DRIFTING_ROWS)
		return otherwise;
	vector__sort(&ratios, compare_ratios);

	double median = ratios.items[ratios.count / 2];

	return median <= greatest_drift && median >= 1 / greatest_drift ? median : otherwise;
}

static bool is_beyond_noise(const struct amount_pair *pair, double drift)
{
	double after = (double)pair->after.value, before = drift * (double)pair->before.value;
	double sampling = standard_errors * hypot(pair->after.error, drift * pair->before.error);

	return fabs(after - before) > hypot(sampling, run_variation * MAX(after, before));
}

bool amount_pair__is_significant(const struct amount_pair *pair, double drift)
{
	return is_beyond_noise(pair, 1) && is_beyond_noise(pair, drift);
}
