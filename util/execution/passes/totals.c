// SPDX-License-Identifier: GPL-2.0-only
#include "execution/passes/totals.h"

#include "execution/estimate.h"

void wait_totals__exit(struct wait_totals *totals)
{
	tallies__exit(&totals->tallies);
	duration_hists__exit(&totals->charges);
	buckets__exit(&totals->buckets);
	vector__exit(&totals->stuck);
}

static void enter_finished(struct wait_totals *totals, const struct wait *wait)
{
	u32 position = tallies__index(&totals->tallies, wait->key);
	struct tally *tally = &totals->tallies.entries.items[position].value;
	u64 ns = wait->until - wait->since;

	tally->first_time = tally->first_time ?: wait->since;
	tally->estimated_ns += wait->is_estimated ? ns : 0;
	tally->estimated_count += wait->is_estimated;
	durations__add_one(&tally->waits, ns);
	++*buckets__at(&totals->buckets, (struct bucket_key){ position, bucket__of(ns) });
	vector__for_each(charge, &wait->charges)
		durations__add_one(
			duration_hists__at(&totals->charges,
					   (struct hist_key){ charge->holder.stack, position,
							      charge->holder.task,
							      charge->holder.blame }),
			charge->ns);
}

static void see_wait(void *context, const struct wait *wait, enum wait_outcome outcome)
{
	struct wait_totals *totals = context;

	totals->outcomes[outcome] += !lock_type__is_idle(wait->key.type);
	if (outcome == WAIT_FINISHED)
		enter_finished(totals, wait);
	else if (outcome == WAIT_FAILED)
		tallies__at(&totals->tallies, wait->key)->failures++;
	else if (outcome == WAIT_UNFINISHED)
		vector__push(&totals->stuck,
			     (struct stuck_wait){ wait->key, wait->since, wait->until - wait->since,
						  wait->owner_tid });
}

static void see_usage(void *context, const struct lock_usage *usage)
{
	struct tally *tally = tallies__at(&((struct wait_totals *)context)->tallies, usage->key);

	tally->first_time = tally->first_time ?: usage->first_time;
	tally->requests += usage->requests;
	tally->spin_ns += usage->spin_ns;
	tally->futex_ns += usage->futex_ns;
	tally->atomic_ns += usage->atomic_ns;
	if (usage->has_hold)
		durations__add_one(&tally->holds, usage->hold_ns);
}

static int compare_charges(const void *a, const void *b)
{
	return COMPARE(((const struct hist_key *)a)->subject,
		       ((const struct hist_key *)b)->subject);
}

static int compare_buckets(const void *a, const void *b)
{
	return COMPARE(((const struct bucket_key *)a)->tally,
		       ((const struct bucket_key *)b)->tally);
}

/* Shares out the time that is nobody's among the holders that were seen. */
static void spread_unknown_holders(struct duration_hists_entry *charges, size_t count)
{
	u64 known = 0, unknown = 0, left;
	struct duration_hists_entry *last_holder = NULL;

	for (size_t i = 0; i < count; i++) {
		*(charges[i].key.tag == BLAME_UNKNOWN ? &unknown : &known) +=
			charges[i].value.total_ns;
		last_holder = charges[i].key.tag == BLAME_HOLDER ? &charges[i] : last_holder;
	}
	if (!last_holder || !known)
		return;
	left = unknown;
	for (size_t i = 0; i < count; i++) {
		struct durations *waits = &charges[i].value;
		u64 part = MIN(estimate__in_whole((double)waits->total_ns, known, unknown), left);

		if (charges[i].key.tag == BLAME_UNKNOWN) {
			*waits = (struct durations){ 0 };
			continue;
		}

		/* Rounding up keeps the mean wait below the longest. */
		waits->count +=
			part ? estimate__in_whole((double)waits->count, known, unknown) + 1 : 0;
		waits->total_ns += part;
		left -= part;
	}
	last_holder->value.total_ns += left;
}

/* Links each tally to its charges and buckets. */
static void finish(void *context)
{
	struct wait_totals *totals = context;
	struct tallies_entry *tallies = totals->tallies.entries.items;

	for (size_t i = 0; i < WAIT_OUTCOMES; i++)
		totals->outcomes[i] += totals->execution->startless_waits[i];
	vector__sort(&totals->charges.entries, compare_charges);
	map__for_each(charge, &totals->charges) {
		if (!tallies[charge->key.subject].value.charge_count++)
			tallies[charge->key.subject].value.charges = charge;
	}
	map__for_each(tally, &totals->tallies) {
		if (execution__is_sampled(totals->execution))
			spread_unknown_holders((struct duration_hists_entry *)tally->value.charges,
					       tally->value.charge_count);
	}
	vector__sort(&totals->buckets.entries, compare_buckets);
	map__for_each(bucket, &totals->buckets) {
		if (!tallies[bucket->key.tally].value.bucket_count++)
			tallies[bucket->key.tally].value.buckets = bucket;
	}
}

void wait_totals__add_pass(struct wait_totals *totals, struct execution *execution)
{
	totals->execution = execution;
	execution__add_pass(execution,
			    &(struct execution_pass){ totals, .see_wait = see_wait,
						      .see_usage = see_usage, .finish = finish });
}
