// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pass that sums up who waited for what, and who held it. There is one *tally* for each
 * distinct lock, thread, stack and type. Every report is a sum over tallies, and so names each lock
 * and each stack only once.
 */
#pragma once

#include "execution/execution.h"
#include "hists/durations.h"

struct bucket_key {
	u32 tally;
	u32 bucket;
};

DEFINE_MAP(buckets, struct bucket_key, u64);

struct tally {
	u64 requests; /* LOCKDEP's */
	u64 failures;
	struct durations waits; /* finished ones */
	struct durations holds;
	u64 estimated_ns, estimated_count; /* of those waits */
	u64 first_time;
	u64 spin_ns;   /* from timer samples, which don't tell how many waits that was */
	u64 futex_ns;  /* CPU time in the lock's calls of futex() */
	u64 atomic_ns; /* CPU time in its atomic instructions, which wait for its cache line */

	/* Once the pass has finished: its holders, and how many of its waits had each length. */
	const struct duration_hists_entry *charges;
	const struct buckets_entry *buckets;
	u32 charge_count, bucket_count;
};

DEFINE_MAP(tallies, struct wait_key, struct tally);

static inline u64 tally__wait_ns(const struct tally *tally)
{
	return tally->waits.total_ns + tally->spin_ns;
}

/* Returns how much of a charge's @ns rests on estimated waits. All holders share those alike. */
static inline u64 tally__estimated_part(const struct tally *tally, u64 ns)
{
	double part = (double)ns * percent_of(tally->estimated_ns, tally->waits.total_ns) / 100;

	return part < (double)ns ? (u64)part : ns;
}

/* All the time that the thread lost to the lock. */
static inline u64 tally__cost(const struct tally *tally)
{
	return tally__wait_ns(tally) + tally->futex_ns + tally->atomic_ns;
}

/* A wait for a lock that was still open at the end. */
struct stuck_wait {
	struct wait_key key;
	u64 since, ns;
	u32 holder_tid; /* or 0 */
};

/* All zeros is empty. */
struct wait_totals {
	const struct execution *execution;
	struct tallies tallies;
	struct duration_hists charges; /* by holder; the subject is a tally, and the tag a blame */
	struct buckets buckets;
	VECTOR(struct stuck_wait) stuck;
	u64 outcomes[WAIT_OUTCOMES]; /* of waits for locks: idle ones are not counted */
};

/* Once the pass has finished, the maps can be walked but no longer searched. */
void wait_totals__add_pass(struct wait_totals *totals, struct execution *execution);
void wait_totals__exit(struct wait_totals *totals);

static inline struct holder charge__holder(const struct duration_hists_entry *charge)
{
	return (struct holder){ charge->key.stack, charge->key.task, charge->key.tag };
}
