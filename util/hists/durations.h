// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sums durations, such as the waits for a lock, by the same keys as in hists.h. For percentiles,
 * durations can also be counted in buckets that are each under 2% wide.
 */
#pragma once

#include "hists/hists.h"

/* All zeros has none. */
struct durations {
	u64 count, total_ns, longest_ns, shortest_ns;
};

DEFINE_MAP(duration_hists, struct hist_key, struct durations);

static inline void durations__add(struct durations *sum, const struct durations *part)
{
	if (part->count && (!sum->count || part->shortest_ns < sum->shortest_ns))
		sum->shortest_ns = part->shortest_ns;
	sum->longest_ns = MAX(sum->longest_ns, part->longest_ns);
	sum->count += part->count;
	sum->total_ns += part->total_ns;
}

static inline void durations__add_one(struct durations *sum, u64 ns)
{
	durations__add(sum, &(struct durations){ 1, ns, ns, ns });
}

/* A bucket is a length as a floating-point number, with so many bits after its leading one. */
enum {
	BUCKET_BITS = 6
};

/* A longer time never has a lower bucket. */
static inline u32 bucket__of(u64 ns)
{
	int shift = MAX(63 - __builtin_clzll(ns | 1) - BUCKET_BITS, 0);

	return (u32)(shift << BUCKET_BITS) + (u32)(ns >> shift);
}

/* Returns the middle of the lengths in a bucket, which is within 0.8% of each of them. */
static inline u64 bucket__length(u32 bucket)
{
	u32 shift = MAX(bucket >> BUCKET_BITS, 1) - 1;

	return ((u64)(bucket - (shift << BUCKET_BITS)) << shift) + (1ULL << shift) / 2;
}
