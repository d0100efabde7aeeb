// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides whether two amounts differ by more than two runs of one program would.
 *
 * Runs differ for three reasons. Sampling has its standard error. Each function's own speed varies
 * with caches and placement. And the whole machine may be faster in one run, which shows as a
 * *drift*: a ratio that most well-sampled rows have in common.
 */
#pragma once

#include "ui/view.h"

struct amount_pair {
	struct amount after, before;
};

/* Returns the drift among @pairs, or @otherwise if too few of them are sampled well enough. */
double amount_pairs__drift(const struct amount_pair *pairs, size_t count, double otherwise);

/* A change is significant if it is beyond noise both with the @drift and without. */
bool amount_pair__is_significant(const struct amount_pair *pair, double drift);
