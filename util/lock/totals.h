// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that a recording says about waits, as numbers. There is one *tally* for each distinct lock,
 * thread, stack and type. Every report is a sum over tallies, and so names each lock and each stack
 * only once. A *charge* is the part of a tally's time that one holder is to blame for.
 */
#pragma once

#include "hists/durations.h"
#include "hists/input.h"
#include "lock/waits.h"

/* Every wait has exactly one. */
enum wait_outcome {
	WAIT_FINISHED,
	WAIT_FAILED,	 /* it ended without the lock, as on a signal */
	WAIT_UNFINISHED, /* it began before the recording, or lasted beyond it */
	WAIT_VOIDED,	 /* events were lost meanwhile, so its start and end may not be a pair */
	WAIT_BROKEN,	 /* its start or its end is missing, for no known reason */
	WAIT_OUTCOMES,
};

struct tally_key {
	struct lock_id lock;
	const struct interned *name; /* LOCKDEP's, since an address may be reused */
	const struct stack *stack;
	u32 task;
	u32 type; /* enum lock_type */
};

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
	u64 first_time;
	u64 spin_ns;   /* from timer samples, which don't tell how many waits that was */
	u64 futex_ns;  /* CPU time in the lock's calls of futex() */
	u64 atomic_ns; /* CPU time in its atomic instructions, which wait for its cache line */

	/* Once the totals are closed: its holders, and how many of its waits had each length. */
	const struct duration_hists_entry *charges;
	const struct buckets_entry *buckets;
	u32 charge_count, bucket_count;
};

DEFINE_MAP(tallies, struct tally_key, struct tally);

static inline u64 tally__wait_ns(const struct tally *tally)
{
	return tally->waits.total_ns + tally->spin_ns;
}

/* All the time that the thread lost to the lock. */
static inline u64 tally__cost(const struct tally *tally)
{
	return tally__wait_ns(tally) + tally->futex_ns + tally->atomic_ns;
}

/* A wait for a lock that was still open at the end. */
struct stuck_wait {
	struct tally_key key;
	u64 since, ns;
	u32 holder_tid; /* or 0 */
};

/* By stack, with the thread's state as the tag. A running holder's samples are the timer's. */
DEFINE_MAP(activity_by_lock, struct lock_id, struct hists);

struct wait_totals {
	const struct session *session;
	const struct sample_filter *filter; /* of the waiter, and of the time that a wait began */
	struct tallies tallies;
	struct duration_hists charges; /* by holder; the subject is a tally, and the tag a blame */
	struct buckets buckets;
	struct activity_by_lock activity; /* what holders did while others waited */
	bool is_sampled; /* only some releases were seen, and stand for the others */
	VECTOR(struct stuck_wait) stuck;
	u64 outcomes[WAIT_OUTCOMES]; /* of waits for locks: idle ones are not counted */
};

void wait_totals__exit(struct wait_totals *totals);

/* Whether a wait of @task that begins at @since is counted. */
bool wait_totals__counts(const struct wait_totals *totals, u32 task, u64 since);

/* Takes over a wait that has ended. One across lost events is voided. Returns the outcome. */
enum wait_outcome wait_totals__add(struct wait_totals *totals, struct wait *wait,
				   enum wait_outcome outcome);

/* Leaves out a hold across lost events. */
void wait_totals__add_hold(struct wait_totals *totals, struct tally_key key, u64 since, u64 until);

/* Links each tally to its charges and buckets. Nothing may be added or looked up afterwards. */
void wait_totals__close(struct wait_totals *totals);

static inline struct holder charge__holder(const struct duration_hists_entry *charge)
{
	return (struct holder){ charge->key.stack, charge->key.task, charge->key.tag };
}
