// SPDX-License-Identifier: GPL-2.0-only
#include "lock/ledger.h"

/* A bucket is a length as a floating-point number, with so many bits after its leading one. */
enum {
	BUCKET_BITS = 6
};

static u32 bucket_of(u64 ns)
{
	int shift = MAX(63 - __builtin_clzll(ns | 1) - BUCKET_BITS, 0);

	return (u32)(shift << BUCKET_BITS) + (u32)(ns >> shift);
}

u64 bucket__length(u32 bucket)
{
	u32 shift = MAX(bucket >> BUCKET_BITS, 1) - 1;

	return ((u64)(bucket - (shift << BUCKET_BITS)) << shift) + (1ULL << shift) / 2;
}

void durations__add(struct durations *sum, const struct durations *part)
{
	if (part->count && (!sum->count || part->shortest_ns < sum->shortest_ns))
		sum->shortest_ns = part->shortest_ns;
	sum->longest_ns = MAX(sum->longest_ns, part->longest_ns);
	sum->count += part->count;
	sum->total_ns += part->total_ns;
}

static void durations__add_one(struct durations *sum, u64 ns)
{
	durations__add(sum, &(struct durations){ 1, ns, ns, ns });
}

void ledger__exit(struct ledger *ledger)
{
	tallies__exit(&ledger->tallies);
	charges__exit(&ledger->charges);
	buckets__exit(&ledger->buckets);
	vector__exit(&ledger->stuck);
}

static void enter_finished(struct ledger *ledger, struct tally_key key, const struct wait *wait)
{
	struct tally *tally = tallies__at(&ledger->tallies, key);
	u32 position = tallies__index(&ledger->tallies, key);
	u64 ns = wait->until - wait->since;

	tally->first_time = tally->first_time ?: wait->since;
	durations__add_one(&tally->waits, ns);
	++*buckets__at(&ledger->buckets, (struct bucket_key){ position, bucket_of(ns) });
	vector__for_each(charge, &wait->charges)
		durations__add_one(charges__at(&ledger->charges,
					       (struct charge_key){ position, charge->holder }),
				   charge->ns);
}

enum wait_outcome ledger__enter(struct ledger *ledger, struct wait *wait, enum wait_outcome outcome)
{
	struct tally_key key = { wait->lock, wait->name, wait->stack, wait->task, wait->type };

	if (session__has_gap(ledger->session, wait->since,
			     outcome == WAIT_UNFINISHED ? UINT64_MAX : wait->until))
		outcome = WAIT_VOIDED;
	ledger->outcomes[outcome] += !lock_type__is_idle(wait->type);

	if (outcome == WAIT_FINISHED)
		enter_finished(ledger, key, wait);
	else if (outcome == WAIT_FAILED)
		tallies__at(&ledger->tallies, key)->failures++;
	else if (outcome == WAIT_UNFINISHED)
		vector__push(&ledger->stuck,
			     (struct stuck_wait){ key, wait->since, wait->until - wait->since, 0 });
	vector__exit(&wait->charges);
	return outcome;
}

void ledger__enter_hold(struct ledger *ledger, struct tally_key key, u64 since, u64 until)
{
	if (!session__has_gap(ledger->session, since, until))
		durations__add_one(&tallies__at(&ledger->tallies, key)->holds, until - since);
}

static int compare_charges(const void *a, const void *b)
{
	return COMPARE(((const struct charge_key *)a)->tally,
		       ((const struct charge_key *)b)->tally);
}

static int compare_buckets(const void *a, const void *b)
{
	return COMPARE(((const struct bucket_key *)a)->tally,
		       ((const struct bucket_key *)b)->tally);
}

void ledger__close(struct ledger *ledger)
{
	struct tallies_entry *tallies = ledger->tallies.entries.items;

	vector__sort(&ledger->charges.entries, compare_charges);
	map__for_each(charge, &ledger->charges) {
		if (!tallies[charge->key.tally].value.charge_count++)
			tallies[charge->key.tally].value.charges = charge;
	}
	vector__sort(&ledger->buckets.entries, compare_buckets);
	map__for_each(bucket, &ledger->buckets) {
		if (!tallies[bucket->key.tally].value.bucket_count++)
			tallies[bucket->key.tally].value.buckets = bucket;
	}
}
