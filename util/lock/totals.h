// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that a recording says about locks, as numbers: a tally for each distinct lock, task, stack
 * and type. Any report is a sum over tallies, and so names each lock and stack only once.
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

	/* Once the totals is closed: its holders, and how many of its waits had each length. */
	const struct duration_hists_entry *charges;
	const struct buckets_entry *buckets;
	u32 charge_count, bucket_count;
};

DEFINE_MAP(tallies, struct tally_key, struct tally);

/* A wait for a lock that was still open at the end. */
struct stuck_wait {
	struct tally_key key;
	u64 since, ns;
	u32 holder_tid; /* or 0 */
};

struct wait_totals {
	const struct session *session;
	const struct sample_filter *filter; /* of the waiter, and of the time that a wait began */
	struct tallies tallies;
	struct duration_hists charges; /* by holder; the subject is a tally, and the tag a blame */
	struct buckets buckets;
	VECTOR(struct stuck_wait) stuck;
	u64 outcomes[WAIT_OUTCOMES]; /* of waits for locks: idle ones are not counted */
};

void wait_totals__exit(struct wait_totals *totals);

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
