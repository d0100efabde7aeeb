// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that a recording says about locks, as numbers: a tally for each distinct lock, task, stack
 * and type. Any report is a sum over tallies, and so names each lock and stack only once.
 */
#pragma once

#include "lock/waits.h"
#include "session/session.h"

/* Every wait has exactly one. */
enum wait_outcome {
	WAIT_FINISHED,
	WAIT_FAILED,	 /* it ended without the lock, as on a signal */
	WAIT_UNFINISHED, /* it began before the recording, or lasted beyond it */
	WAIT_VOIDED,	 /* events were lost meanwhile, so its start and end may not be a pair */
	WAIT_BROKEN,	 /* its start or its end is missing, for no known reason */
	WAIT_OUTCOMES,
};

struct durations {
	u64 count, total_ns, longest_ns, shortest_ns;
};

struct tally_key {
	struct lock_id lock;
	const struct interned *name; /* LOCKDEP's, since an address may be reused */
	const struct interned *stack;
	u32 task;
	u32 type; /* enum lock_type */
};

struct charge_key {
	u64 tally;
	struct holder holder;
};

struct bucket_key {
	u32 tally;
	u32 bucket;
};

DEFINE_MAP(charges, struct charge_key, struct durations);
DEFINE_MAP(buckets, struct bucket_key, u64);

struct tally {
	u64 requests; /* LOCKDEP's */
	u64 failures;
	struct durations waits; /* finished ones */
	struct durations holds;
	u64 first_time;

	/* Once the ledger is closed: its holders, and how many of its waits had each length. */
	const struct charges_entry *charges;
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

struct ledger {
	const struct session *session;
	struct tallies tallies;
	struct charges charges;
	struct buckets buckets;
	VECTOR(struct stuck_wait) stuck;
	u64 outcomes[WAIT_OUTCOMES]; /* of waits for locks: idle ones are not counted */
};

void ledger__exit(struct ledger *ledger);

/* Takes over a wait that has ended. One across lost events is voided. Returns the outcome. */
enum wait_outcome ledger__enter(struct ledger *ledger, struct wait *wait,
				enum wait_outcome outcome);

/* Leaves out a hold across lost events. */
void ledger__enter_hold(struct ledger *ledger, struct tally_key key, u64 since, u64 until);

/* Links each tally to its charges and buckets. Nothing may be added or looked up afterwards. */
void ledger__close(struct ledger *ledger);

void durations__add(struct durations *sum, const struct durations *part);

/* The middle of the lengths in a bucket, which is within 0.8% of each of them. */
u64 bucket__length(u32 bucket);
