// SPDX-License-Identifier: GPL-2.0-only
#include "lock/totals.h"

bool wait_totals__counts(const struct wait_totals *totals, u32 task, u64 since)
{
	return totals->filter->passes_all ||
	       (sample_filter__passes_time(totals->filter, since) &&
		sample_filter__passes_task(totals->filter,
					   machine__task(totals->session->machine, task)));
}

void wait_totals__exit(struct wait_totals *totals)
{
	tallies__exit(&totals->tallies);
	duration_hists__exit(&totals->charges);
	buckets__exit(&totals->buckets);
	map__for_each(entry, &totals->activity)
		hists__exit(&entry->value);
	activity_by_lock__exit(&totals->activity);
	vector__exit(&totals->stuck);
}

static void enter_finished(struct wait_totals *totals, struct tally_key key,
			   const struct wait *wait)
{
	struct tally *tally = tallies__at(&totals->tallies, key);
	u32 position = tallies__index(&totals->tallies, key);
	u64 ns = wait->until - wait->since;

	tally->first_time = tally->first_time ?: wait->since;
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

enum wait_outcome wait_totals__add(struct wait_totals *totals, struct wait *wait,
				   enum wait_outcome outcome)
{
	struct tally_key key = { wait->lock, wait->name, wait->stack, wait->task, wait->type };

	if (wait->is_left_out || !wait_totals__counts(totals, wait->task, wait->since)) {
		vector__exit(&wait->charges);
		return WAIT_VOIDED;
	}
	if (session__has_gap(totals->session, wait->since,
			     outcome == WAIT_UNFINISHED ? UINT64_MAX : wait->until))
		outcome = WAIT_VOIDED;
	totals->outcomes[outcome] += !lock_type__is_idle(wait->type);

	if (outcome == WAIT_FINISHED)
		enter_finished(totals, key, wait);
	else if (outcome == WAIT_FAILED)
		tallies__at(&totals->tallies, key)->failures++;
	else if (outcome == WAIT_UNFINISHED)
		vector__push(&totals->stuck,
			     (struct stuck_wait){ key, wait->since, wait->until - wait->since, 0 });
	vector__exit(&wait->charges);
	return outcome;
}

void wait_totals__add_hold(struct wait_totals *totals, struct tally_key key, u64 since, u64 until)
{
	if (wait_totals__counts(totals, key.task, since) &&
	    !session__has_gap(totals->session, since, until))
		durations__add_one(&tallies__at(&totals->tallies, key)->holds, until - since);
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
		u64 *ns = &charges[i].value.total_ns;
		u64 part = MIN((u64)((double)*ns / (double)known * (double)unknown), left);

		if (charges[i].key.tag == BLAME_UNKNOWN) {
			charges[i].value = (struct durations){ 0 };
			continue;
		}
		*ns += part;
		left -= part;
	}
	last_holder->value.total_ns += left;
}

void wait_totals__close(struct wait_totals *totals)
{
	struct tallies_entry *tallies = totals->tallies.entries.items;

	vector__sort(&totals->charges.entries, compare_charges);
	map__for_each(charge, &totals->charges) {
		if (!tallies[charge->key.subject].value.charge_count++)
			tallies[charge->key.subject].value.charges = charge;
	}
	map__for_each(tally, &totals->tallies) {
		if (totals->is_sampled)
			spread_unknown_holders((struct duration_hists_entry *)tally->value.charges,
					       tally->value.charge_count);
	}
	vector__sort(&totals->buckets.entries, compare_buckets);
	map__for_each(bucket, &totals->buckets) {
		if (!tallies[bucket->key.tally].value.bucket_count++)
			tallies[bucket->key.tally].value.buckets = bucket;
	}
}
