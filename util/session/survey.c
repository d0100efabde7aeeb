// SPDX-License-Identifier: GPL-2.0-only
#include "session/survey.h"

#include <stdatomic.h>

#include "session/losses.h"
#include "session/segment.h"

struct survey {
	struct session *session;
	VECTOR(struct segment) segments;
	atomic_size_t next_segment;
	struct timeline timeline;
	VECTOR(struct data_part) lossy; /* the segments that tell of losses */
	u64 damaged;
	bool is_cut_off;
};

static void survey__exit(struct survey *survey)
{
	vector__for_each(segment, &survey->segments)
		segment__clear(segment);
	vector__exit(&survey->segments);
	vector__exit(&survey->lossy);
	timeline__exit(&survey->timeline);
}

static struct error *read_by_guessing(void *context, unsigned int worker UNUSED)
{
	struct survey *survey = context;
	const struct perf_data *data = survey->session->data;
	GUARD(record_reader__exit) struct record_reader reader;
	size_t taken;

	record_reader__init(&reader, data);
	while ((taken = atomic_fetch_add(&survey->next_segment, 1)) < survey->segments.count) {
		/* On a copy, since neighbours in the vector share cache lines. */
		struct segment segment = survey->segments.items[taken];
		u64 start = segment.cut;

		if (start == segment.part->start ||
		    segment__guess_start(&segment, data->swapped, &start))
			segment__read(&segment, start, &data->evlist, &reader);
		survey->segments.items[taken] = segment;
		progress__step(survey->session->progress);
	}
	return NULL;
}

static void add_segment(struct survey *survey, const struct segment *segment)
{
	struct session *session = survey->session;
	struct session_totals *sum = &session->totals;
	const struct session_totals *part = &segment->totals;

	sum->records += part->records;
	for (size_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		sum->by_type[type] += part->by_type[type];
	for (size_t event = 0; event < session->data->evlist.evsels.count; event++) {
		sum->by_event[event].samples += part->by_event[event].samples;
		sum->by_event[event].final_count += part->by_event[event].final_count;
	}
	sum->first_sample_time = MIN(sum->first_sample_time, part->first_sample_time);
	sum->last_sample_time = MAX(sum->last_sample_time, part->last_sample_time);

	vector__for_each(chunk, &segment->chunks)
		vector__push(&session->chunks->chunks, *chunk);
	timeline__append(&survey->timeline, &segment->timeline);
	if (session_totals__show_losses(part))
		vector__push(&survey->lossy,
			     (struct data_part){ segment->part->fd, segment->start, segment->end });

	survey->damaged += segment->damaged;
	survey->is_cut_off |= segment->stop == READER_CUT_OFF;
	if (segment->stop == READER_DAMAGED)
		notes__warn(session->notes,
			    "%s: is damaged after record %" PRIu64 "; left out the %" PRIu64
			    " bytes that follow",
			    session->data->path, sum->records, segment->part->end - segment->end);
}

/* Checks each guess against the segment before, and adds the segments up. */
static struct error *join_segments(struct survey *survey)
{
	const struct perf_data *data = survey->session->data;
	GUARD(record_reader__exit) struct record_reader reader;
	const struct segment *previous = NULL;

	record_reader__init(&reader, data);
	vector__for_each(segment, &survey->segments) {
		if (previous && previous->part == segment->part) {
			if (previous->stop != READER_AT_END)
				continue;
			if (segment->start != previous->end)
				segment__read(segment, previous->end, &data->evlist, &reader);
		}
		TRY(record_reader__error(
			&(struct record_reader){ .stop = segment->stop, .errnum = segment->errnum },
			data->path));
		add_segment(survey, segment);
		previous = segment;
	}
	return NULL;
}

static void warn_of_damage(const struct survey *survey)
{
	const struct session *session = survey->session;
	u64 records = session->totals.records;

	if (survey->is_cut_off || session->data->tail_is_lost)
		notes__warn(session->notes,
			    "%s: was cut off, or its recorder was killed; read the %" PRIu64
			    " whole record%s",
			    session->data->path, records, plural(records));
	if (survey->damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged record%s",
			    session->data->path, survey->damaged, plural(survey->damaged));
}

static struct error *find_losses(const struct survey *survey)
{
	struct session *session = survey->session;

	if (!survey->lossy.count)
		return NULL;
	if (!session->needs_gaps)
		return session__find_losses(session, survey->lossy.items, survey->lossy.count);
	return session__find_losses(session, session->data->parts.items,
				    session->data->parts.count);
}

struct error *session__survey(struct session *session)
{
	GUARD(survey__exit) struct survey survey = { .session = session };
	struct session_totals *totals = &session->totals;

	vector__for_each(part, &session->data->parts) {
		for (u64 cut = part->start; cut < part->end; cut += SEGMENT_SIZE)
			vector__push(&survey.segments,
				     (struct segment){ .part = part, .cut = cut });
	}
	progress__begin(session->progress, "Indexing records", survey.segments.count);
	TRY(parallel__run((unsigned int)MIN(session->threads, survey.segments.count),
			  read_by_guessing, &survey));

	totals->first_sample_time = UINT64_MAX;
	TRY(join_segments(&survey));
	totals->first_sample_time = MIN(totals->first_sample_time, totals->last_sample_time);

	warn_of_damage(&survey);
	timeline__replay(&survey.timeline, session->machine);
	TRY(find_losses(&survey));
	if (totals->by_type[RECORD_CALLCHAIN_DEFERRED])
		TRY(deferred_chains__read(&session->chunks->deferred, session->data,
					  session->notes));
	return chunk_index__read_counters(session->chunks, session->data);
}
