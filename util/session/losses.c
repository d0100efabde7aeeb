// SPDX-License-Identifier: GPL-2.0-only
#include "session/losses.h"

#include "data/side_band.h"

/* In the misc field of LOST_SAMPLES: a filter dropped them, as it was asked to. */
enum {
	MISC_LOST_TO_FILTER = 1 << 15
};

void losses__exit(struct losses *losses)
{
	time_by_ring__exit(&losses->other_rings);
}

void losses__switch_ring(struct losses *losses, u64 ring)
{
	*time_by_ring__at(&losses->other_rings, losses->ring) = losses->ring_time;
	losses->ring = ring;
	losses->ring_time = *time_by_ring__at(&losses->other_rings, ring);
}

bool losses__add(struct losses *losses, struct session *session, const struct record *record,
		 const struct stamp *stamp)
{
	struct lost_record lost;

	if (!lost_record__decode(&lost, record))
		return false;

	if (record->type == PERF_RECORD_LOST) {
		u64 until = stamp->time ?: UINT64_MAX;

		losses__switch_ring(losses, losses__ring_of(stamp));
		vector__push(
			&session->gaps,
			(struct gap){ losses->ring_time <= until ? losses->ring_time : 0, until });
		losses->ring_time = stamp->time;
		losses->in_rings += lost.count;
	} else if (!(record->misc & MISC_LOST_TO_FILTER)) {
		losses->in_events += lost.count;
		if (stamp->evsel)
			session->totals.by_event[stamp->evsel->index].lost_samples += lost.count;
	}
	return true;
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

void losses__conclude(const struct losses *losses, struct session *session)
{
	size_t overflows = session->gaps.count;
	u64 lost = MAX(losses->in_rings, losses->in_events);

	merge_gaps(session);
	session->totals.lost = lost;
	if (overflows)
		notes__warn(session->notes,
			    "%s: the ring buffer overflowed %zu time%s, and lost %" PRIu64
			    " event%s; record with a larger -m",
			    session->data->path, overflows, plural(overflows), lost, plural(lost));
	else if (lost)
		notes__warn(session->notes, "%s: the kernel dropped %" PRIu64 " sample%s",
			    session->data->path, lost, plural(lost));
}
