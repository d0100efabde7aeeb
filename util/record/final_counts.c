// SPDX-License-Identifier: GPL-2.0-only
#include "record/final_counts.h"

/* One event on one CPU, for one thread and those that it started. */
struct counter {
	const struct sampler *sampler;
	size_t place; /* in its sampler's CPUs */
	struct made_stamp stamp;
};

typedef VECTOR(struct counter) counter_list;

struct ring_losses {
	u64 counted;
	struct made_stamp stamp; /* of an event that lost samples there */
};

static void list_counters(const struct rig *rig, counter_list *counters)
{
	for (const struct rigged_event *event = rig->rigged;
	     event < rig->rigged + rig->events->count; event++) {
		for (size_t i = 0; i < event->ids.count; i++) {
			size_t place = i % event->cpus.count;

			vector__push(counters, (struct counter){
						       event->samplers.items[i / event->cpus.count],
						       place,
						       { .id = event->ids.items[i],
							 .cpu = event->cpus.items[place] },
					       });
		}
	}
}

static void warn_of_losses(const struct rig *rig, const struct recorded_totals *totals,
			   u64 to_full_rings, u64 dropped, struct notes *notes)
{
	u64 all = totals->samples + to_full_rings + dropped;

	if (to_full_rings)
		notes__warn(notes,
			    "lost %" PRIu64
			    " event%s (%.1f%%) to full buffers; record with -m %" PRIu64,
			    to_full_rings, plural(to_full_rings), percent_of(to_full_rings, all),
			    (u64)rig->ring_pages * (to_full_rings > totals->samples / 10 ? 16 : 4));
	if (dropped)
		notes__warn(notes,
			    "the kernel dropped %" PRIu64
			    " sample%s (%.2f%%) although there was room "
			    "for them, as it does at high rates; a lower -F avoids that",
			    dropped, plural(dropped), percent_of(dropped, all));
	if (totals->throttles)
		notes__warn(
			notes,
			"the kernel paused sampling %" PRIu64 " time%s, to stay below "
			"kernel.perf_event_max_sample_rate; a lower -F or a larger -c avoids that",
			totals->throttles, plural(totals->throttles));
}

void rig__account_for_losses(const struct rig *rig, const struct recorded_totals *totals,
			     struct synthesizer *synthesizer, struct notes *notes)
{
	AUTO_FREE struct ring_losses *losses = xcalloc(rig__ring_count(rig), sizeof(*losses));
	AUTO_FREE counter_list counters = { 0 };
	u64 to_full_rings = 0, dropped = 0;

	list_counters(rig, &counters);
	vector__for_each(counter, &counters) {
		u64 lost = sampler__lost(counter->sampler, counter->place, counter->stamp.id);
		size_t place = rig__ring_place(rig, counter->stamp.cpu);

		if (!lost)
			continue;
		counter->stamp.time = rig->rings[place].was_full ? 0 : totals->last_time;
		synthesizer__lost_samples(synthesizer, counter->stamp, lost);
		losses[place] =
			(struct ring_losses){ losses[place].counted + lost, counter->stamp };
	}
	for (size_t place = 0; place < rig__ring_count(rig); place++) {
		const struct ring *ring = &rig->rings[place];
		u64 untold = losses[place].counted - MIN(losses[place].counted, ring->told_lost);

		/* The kernel reports a loss before the next record, which may never have come. */
		if (untold && ring->was_full)
			synthesizer__lost(synthesizer, losses[place].stamp, untold);
		to_full_rings += ring->told_lost;
		*(ring->was_full ? &to_full_rings : &dropped) += untold;
	}
	warn_of_losses(rig, totals, to_full_rings, dropped, notes);
}

void rig__save_counts(const struct rig *rig, struct synthesizer *synthesizer)
{
	AUTO_FREE counter_list counters = { 0 };
	AUTO_STRBUF reading = { 0 };

	list_counters(rig, &counters);
	vector__for_each(counter, &counters) {
		sampler__read(counter->sampler, counter->place, &reading);
		if (reading.length)
			synthesizer__reading(synthesizer, counter->stamp, &reading);
	}
}
