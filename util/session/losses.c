// SPDX-License-Identifier: GPL-2.0-only
#include "session/losses.h"

#include "data/sample.h"
#include "data/side_band.h"

/* In the misc field of LOST_SAMPLES: a filter dropped them, as it was asked to. */
enum {
	MISC_LOST_TO_FILTER = 1 << 15
};

struct ring_state {
	u64 last_time;
	u64 reported; /* by its LOST records */
	u64 counted;  /* by the recorder, at the end */
};

DEFINE_MAP(rings, u64, struct ring_state);
DEFINE_MAP(ring_by_id, u64, u32);

struct losses {
	struct session *session;
	struct record_reader reader;
	struct rings rings;
	struct ring_by_id ring_by_id;
	u64 in_rings, in_events;
};

static void losses__exit(struct losses *losses)
{
	record_reader__exit(&losses->reader);
	rings__exit(&losses->rings);
	ring_by_id__exit(&losses->ring_by_id);
}

static struct ring_state *ring_of(struct losses *losses, const struct stamp *stamp)
{
	/* An event id belongs to one ring, so it can stand in for a CPU that was not recorded. */
	u32 position =
		rings__index(&losses->rings, stamp->cpu != ID_UNKNOWN ? stamp->cpu : ~stamp->id);

	*ring_by_id__at(&losses->ring_by_id, stamp->id) = position;
	return &losses->rings.entries.items[position].value;
}

static void add_overflow(struct losses *losses, const struct stamp *stamp, u64 count)
{
	struct ring_state *ring = ring_of(losses, stamp);
	u64 until = stamp->time ?: UINT64_MAX;

	vector__push(&losses->session->gaps,
		     (struct gap){ ring->last_time <= until ? ring->last_time : 0, until });
	ring->reported += count;
	losses->in_rings += count;
}

static void add_lost_samples(struct losses *losses, const struct stamp *stamp, u64 count)
{
	const u32 *ring = ring_by_id__find(&losses->ring_by_id, stamp->id);

	/* One with a time is for samples that were dropped although the ring had room. */
	if (ring && !stamp->time)
		losses->rings.entries.items[*ring].value.counted += count;
	losses->session->totals.by_event[stamp->evsel->index].lost_samples += count;
	losses->in_events += count;
}

static void add_record(struct losses *losses, const struct record *record)
{
	const struct evlist *evlist = &losses->session->data->evlist;
	struct lost_record lost;
	struct stamp stamp;

	if (record->type != PERF_RECORD_SAMPLE)
		stamp = stamp__of_record(evlist, record);
	else if (!stamp__of_sample(&stamp, evlist, record))
		return;

	if (record->type == PERF_RECORD_LOST && lost_record__decode(&lost, record))
		add_overflow(losses, &stamp, lost.count);
	if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_TO_FILTER) &&
	    lost_record__decode(&lost, record))
		add_lost_samples(losses, &stamp, lost.count);
	if (stamp.time)
		ring_of(losses, &stamp)->last_time = stamp.time;
}

static int compare_gaps(const void *a, const void *b)
{
	return COMPARE(((const struct gap *)a)->from, ((const struct gap *)b)->from);
}

static void merge_gaps(struct session *session)
{
	struct gap *gaps = session->gaps.items;
	size_t apart = 0;

	vector__sort(&session->gaps, compare_gaps);
	vector__for_each(gap, &session->gaps) {
		if (apart && gap->from <= gaps[apart - 1].until)
			gaps[apart - 1].until = MAX(gaps[apart - 1].until, gap->until);
		else
			gaps[apart++] = *gap;
	}
	session->gaps.count = apart;
}

/* Only a LOST record proves that a ring was full. Samples are dropped for other reasons too. */
static void warn_of_losses(const struct session *session, size_t overflows, u64 lost)
{
	u64 dropped = session->totals.lost - lost;

	if (overflows)
		notes__warn(session->notes,
			    "%s: the ring buffer overflowed %zu time%s, and lost %" PRIu64
			    " event%s; record with a larger -m",
			    session->data->path, overflows, plural(overflows), lost, plural(lost));
	if (dropped)
		notes__warn(session->notes, "%s: the kernel dropped %" PRIu64 " sample%s",
			    session->data->path, dropped, plural(dropped));
}

struct error *session__find_losses(struct session *session, const struct data_part *ranges,
				   size_t count)
{
	GUARD(losses__exit) struct losses losses = { .session = session };
	struct record record;

	record_reader__init(&losses.reader, session->data);
	for (size_t i = 0; i < count; i++) {
		record_reader__seek(&losses.reader, &ranges[i]);
		while (record_reader__next(&losses.reader, &record))
			add_record(&losses, &record);
		TRY(record_reader__error(&losses.reader, session->data->path));
	}
	session->totals.lost = MAX(losses.in_rings, losses.in_events);
	warn_of_losses(session, session->gaps.count, losses.in_rings);

	/* Other recorders don't say whether a ring was full at the end, so it may have been. */
	map__for_each(ring, &losses.rings) {
		if (ring->value.counted > ring->value.reported)
			vector__push(&session->gaps,
				     (struct gap){ ring->value.last_time, UINT64_MAX });
	}
	merge_gaps(session);
	return NULL;
}
