// SPDX-License-Identifier: GPL-2.0-only
/*
 * There is one rule for what a recording lacks: the part that was observed stands for the whole, in
 * proportion. Each user of the rule chooses only which part stands for which whole.
 *
 * - A sleep without a stack: the thread's sleeps of that length nearby (reader/stand_ins.h).
 * - Spinning during a pause: the waits just before the pause (reader/pauses.h).
 * - The time in which a timer was off: its samples (reader/spinning.h).
 * - A wait's holders: those of the other waits at that stack (passes/totals.h).
 * - What a holder did: what it did in the holds that were seen (lock/activity_rows.h).
 *
 * The first draws its observed sleeps in turn, which comes to the same. The others call this.
 */
#pragma once

#include "base/types.h"

/* Returns what @amount, which was found in the @observed part, comes to in the @whole. */
static inline u64 estimate__in_whole(double amount, u64 observed, u64 whole)
{
	double estimate = observed ? amount * (double)whole / (double)observed : 0;

	/* The times of a damaged recording can come to anything. */
	return (u64)MIN(estimate, 1e18);
}
