// SPDX-License-Identifier: GPL-2.0-only
#include "session/survey.h"

#include "session/chunks.h"
#include "session/losses.h"
#include "session/timeline.h"

struct survey {
	struct session *session;
	struct record_reader reader;
	struct timeline timeline;
	struct losses losses;
	struct chunk chunk; /* the one that is being read */
	u64 damaged;
	bool is_cut_off;
};

static void survey__exit(struct survey *survey)
{
	record_reader__exit(&survey->reader);
	timeline__exit(&survey->timeline);
	losses__exit(&survey->losses);
}

static void survey_sample(struct survey *survey, const struct record *record)
{
	struct session_totals *totals = &survey->session->totals;
	struct stamp stamp;

	/* A damaged one is left for the scans to count. */
	if (unlikely(!stamp__of_sample(&stamp, &survey->session->data->evlist, record)))
		return;
	totals->by_event[stamp.evsel->index].samples++;
	totals->last_sample_time = MAX(totals->last_sample_time, stamp.time);
	survey->chunk.first_time = MIN(survey->chunk.first_time, stamp.time);
	losses__advance(&survey->losses, &stamp);
	timeline__sight(&survey->timeline, &stamp);
}

static void survey_side_band(struct survey *survey, const struct record *record)
{
	struct stamp stamp = stamp__of_record(&survey->session->data->evlist, record);

	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES) {
		survey->damaged += !losses__add(&survey->losses, survey->session, record, &stamp);
		return;
	}
	if (stamp.time)
		losses__advance(&survey->losses, &stamp);
	survey->damaged += !timeline__add(&survey->timeline, record, &stamp);
}

/* Returns false at the end of the part. */
static bool survey_chunk(struct survey *survey, int fd)
{
	struct session *session = survey->session;
	struct session_totals *totals = &session->totals;
	u64 samples_before = totals->by_type[PERF_RECORD_SAMPLE];
	u64 start = record_reader__offset(&survey->reader), end = start;
	struct record record;

	survey->chunk = (struct chunk){ .first_time = UINT64_MAX };
	while (end - start < CHUNK_SIZE && record_reader__next(&survey->reader, &record)) {
		end = record_reader__offset(&survey->reader);
		totals->records++;
		if (record.type < RECORD_TYPE_LIMIT)
			totals->by_type[record.type]++;

		if (likely(record.type == PERF_RECORD_SAMPLE))
			survey_sample(survey, &record);
		else if (record.type < RECORD_HEADER_ATTR)
			survey_side_band(survey, &record);
	}

	if (totals->by_type[PERF_RECORD_SAMPLE] > samples_before) {
		survey->chunk.range = (struct data_part){ fd, start, end };
		vector__push(&session->chunks->chunks, survey->chunk);
		totals->first_sample_time =
			MIN(totals->first_sample_time, survey->chunk.first_time);
	}
	return end - start >= CHUNK_SIZE;
}

static struct error *survey_part(struct survey *survey, const struct data_part *part)
{
	const struct session *session = survey->session;

	record_reader__seek(&survey->reader, part);
	while (survey_chunk(survey, part->fd))
		;

	survey->is_cut_off |= survey->reader.stop == READER_CUT_OFF;
	if (survey->reader.stop == READER_DAMAGED)
		notes__warn(session->notes,
			    "%s: is damaged after record %" PRIu64 "; left out the %" PRIu64
			    " bytes that follow",
			    session->data->path, session->totals.records,
			    part->end - record_reader__offset(&survey->reader));
	return record_reader__error(&survey->reader, session->data->path);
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

struct error *session__survey(struct session *session)
{
	GUARD(survey__exit) struct survey survey = { .session = session };
	struct session_totals *totals = &session->totals;

	record_reader__init(&survey.reader, session->data);
	totals->first_sample_time = UINT64_MAX;
	vector__for_each(part, &session->data->parts)
		TRY(survey_part(&survey, part));
	totals->first_sample_time = MIN(totals->first_sample_time, totals->last_sample_time);

	warn_of_damage(&survey);
	losses__conclude(&survey.losses, session);
	timeline__replay(&survey.timeline, session->machine);
	return chunk_index__read_counters(session->chunks, session->data);
}
