// SPDX-License-Identifier: GPL-2.0-only
#include "record/final_counts.h"

/* One event on one CPU, for one thread and those that it started. */
struct event_instance {
	const struct event *event;
	const struct sampler *sampler;
	size_t place; /* in its sampler's CPUs */
	u64 id;	      /* the kernel's, where the stamp has the file's */
	struct made_stamp stamp;
};

typedef VECTOR(struct event_instance) counter_list;

struct ring_losses {
	u64 counted;
	bool has_uncounted; /* One of its events may have lost samples that no counter shows. */
	struct made_stamp stamp; /* of an event that lost samples there */
};

static void list_counters(const struct open_events *opened, counter_list *counters)
{
	for (const struct open_event *event = opened->items;
	     event < opened->items + opened->events->count; event++) {
		const struct event *described = &opened->events->items[event - opened->items];

		for (size_t i = 0; i < event->ids.count; i++) {
			size_t place = i % event->cpus.count;

			vector__push(counters,
				     (struct event_instance){
					     described,
					     event->samplers.items[i / event->cpus.count],
					     place,
					     event->ids.items[i],
					     { .attr = &described->attr,
					       .id = event->listed_ids
							     .items[i % event->listed_ids.count],
					       .cpu = event->cpus.items[place] },
				     });
		}
	}
}

/*
 * Kernels before 6.0 count no losses. In a group's reading, later ones overwrite the count with the
 * zero of each child that is still running.
 */
static bool may_miss_losses(const struct perf_event_attr *attr)
{
	return !(attr->read_format & READ_FORMAT_LOST) ||
	       (attr->read_format & PERF_FORMAT_GROUP && attr->inherit);
}

static void warn_of_losses(const struct open_events *opened, const struct recorded_totals *totals,
			   u64 to_full_rings, u64 dropped, struct notes *notes)
{
	u64 all = totals->samples + to_full_rings + dropped;

	if (to_full_rings)
		notes__warn(notes,
			    "lost %" PRIu64
			    " event%s (%.1f%%) to full buffers; record with -m %" PRIu64,
			    to_full_rings, plural(to_full_rings), percent_of(to_full_rings, all),
			    (u64)opened->ring_pages *
				    (to_full_rings > totals->samples / 10 ? 16 : 4));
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

void open_events__account_for_losses(const struct open_events *opened,
				     const struct recorded_totals *totals,
				     struct synthesizer *synthesizer, struct notes *notes)
{
	AUTO_FREE struct ring_losses *losses =
		xcalloc(open_events__ring_count(opened), sizeof(*losses));
	AUTO_FREE counter_list counters = { 0 };
	u64 to_full_rings = 0, dropped = 0;
	bool has_unknown_loss = false;

	list_counters(opened, &counters);
	vector__for_each(counter, &counters) {
		u64 lost = sampler__lost(counter->sampler, counter->place, counter->id);
		size_t place = open_events__ring_place(opened, counter->stamp.cpu);

		if (!lost) {
			losses[place].has_uncounted |= may_miss_losses(counter->stamp.attr);
			continue;
		}
		counter->stamp.time = opened->rings[place].was_full ? 0 : totals->last_time;
		synthesizer__lost_samples(synthesizer, counter->stamp, lost);
		losses[place].counted += lost;
		losses[place].stamp = counter->stamp;
	}
	for (size_t place = 0; place < open_events__ring_count(opened); place++) {
		const struct ring *ring = &opened->rings[place];
		u64 untold =
			losses[place].counted - MIN(losses[place].counted, ring->reported_lost);

		/* The kernel reports a loss before the next record, which may never have come. */
		if (untold && ring->was_full)
			synthesizer__lost(synthesizer, losses[place].stamp, untold);
		to_full_rings += ring->reported_lost;
		*(ring->was_full ? &to_full_rings : &dropped) += untold;
		has_unknown_loss |= ring->ends_full && !untold && losses[place].has_uncounted;
	}
	warn_of_losses(opened, totals, to_full_rings, dropped, notes);
	if (has_unknown_loss)
		notes__warn(notes,
			    "a buffer was full at the end, and the kernel does not say how many "
			    "events it lost; record with -m %" PRIu64,
			    (u64)opened->ring_pages * 16);
}

void open_events__save_counts(const struct open_events *opened, struct synthesizer *synthesizer)
{
	AUTO_FREE counter_list counters = { 0 };
	AUTO_STRBUF reading = { 0 };

	list_counters(opened, &counters);
	vector__for_each(counter, &counters) {
		if (!counter->event->saves_count)
			continue;
		sampler__read(counter->sampler, counter->place, &reading);
		if (reading.length)
			synthesizer__reading(synthesizer, counter->stamp, &reading);
	}
}
