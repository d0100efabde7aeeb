// SPDX-License-Identifier: GPL-2.0-only
#include "session/first_pass.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "session/losses.h"
#include "session/segment.h"

struct first_pass {
	struct session *session;
	VECTOR(struct file_segment) segments;
	atomic_size_t next_segment, sum_count;
	struct machine_log log;
	VECTOR(struct data_part) lossy; /* the segments that have LOST records */
	u64 damaged;
	bool is_cut_off;
};

static void first_pass__exit(struct first_pass *pass)
{
	vector__for_each(segment, &pass->segments)
		segment__clear(segment);
	vector__exit(&pass->segments);
	vector__exit(&pass->lossy);
	machine_log__exit(&pass->log);
}

static struct error *read_by_guessing(void *context, unsigned int worker UNUSED)
{
	struct first_pass *pass = context;
	const struct perf_data *data = pass->session->data;
	GUARD(record_reader__exit) struct record_reader reader;
	size_t taken;

	record_reader__init(&reader, data);
	while ((taken = atomic_fetch_add(&pass->next_segment, 1)) < pass->segments.count) {
		/* On a copy, since neighbours in the vector share cache lines. */
		struct file_segment segment = pass->segments.items[taken];
		u64 start = segment.cut;

		segment.is_summed = pass->session->sums_samples && pass->sum_count < MOST_SUMS;
		if (start == segment.part->start ||
		    segment__guess_start(&segment, data->swapped, &start))
			segment__read(&segment, start, &data->evlist, &reader);
		pass->sum_count += map__count(&segment.sums);
		pass->segments.items[taken] = segment;
		progress__advance(pass->session->progress, 1);
	}
	return NULL;
}

static void add_segment(struct first_pass *pass, struct file_segment *segment)
{
	struct session *session = pass->session;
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
	sum->first_time = earlier_time(sum->first_time, part->first_time);
	sum->last_time = MAX(sum->last_time, part->last_time);

	if (segment->is_summed) {
		vector__push(&session->chunks->summed,
			     (struct summed_chunks){ session->chunks->chunks.count,
						     segment->chunks.count, segment->sums });
		segment->sums = (struct sample_sums){ 0 };
	}
	vector__for_each(chunk, &segment->chunks)
		vector__push(&session->chunks->chunks, *chunk);
	machine_log__append(&pass->log, &segment->log);
	if (session_totals__show_losses(part))
		vector__push(&pass->lossy,
			     data_part__range(segment->part, segment->start, segment->end));

	pass->damaged += segment->damaged;
	pass->is_cut_off |= segment->stop == READER_CUT_OFF;
	if (segment->stop == READER_DAMAGED)
		notes__warn(session->notes,
			    "%s: is damaged after record %" PRIu64 "; left out the %" PRIu64
			    " bytes that follow",
			    session->data->path, sum->records, segment->part->end - segment->end);
}

/* Checks each guess against the segment before, and adds the segments up. */
static struct error *join_segments(struct first_pass *pass)
{
	const struct perf_data *data = pass->session->data;
	GUARD(record_reader__exit) struct record_reader reader;
	const struct file_segment *previous = NULL;

	record_reader__init(&reader, data);
	vector__for_each(segment, &pass->segments) {
		if (previous && previous->part == segment->part) {
			if (previous->stop != READER_AT_END)
				continue;
			if (segment->start != previous->end)
				segment__read(segment, previous->end, &data->evlist, &reader);
		}
		TRY(record_reader__error(
			&(struct record_reader){ .stop = segment->stop, .errnum = segment->errnum },
			data->path));
		add_segment(pass, segment);
		previous = segment;
	}
	return NULL;
}

static void warn_of_damage(const struct first_pass *pass)
{
	const struct session *session = pass->session;
	u64 records = session->totals.records;

	if (pass->is_cut_off || session->data->tail_is_lost)
		notes__warn(session->notes,
			    "%s: was cut off, or its recorder was killed; read the %" PRIu64
			    " whole record%s",
			    session->data->path, records, plural(records));
	if (pass->damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged record%s",
			    session->data->path, pass->damaged, plural(pass->damaged));
}

static struct error *find_losses(const struct first_pass *pass)
{
	struct session *session = pass->session;

	if (!pass->lossy.count)
		return NULL;
	if (!session->needs_gaps)
		return session__find_losses(session, pass->lossy.items, pass->lossy.count);
	return session__find_losses(session, session->data->parts.items,
				    session->data->parts.count);
}

struct error *session__run_first_pass(struct session *session)
{
	GUARD(first_pass__exit) struct first_pass pass = { .session = session };
	struct session_totals *totals = &session->totals;

	vector__for_each(part, &session->data->parts) {
		for (u64 cut = part->start, next; cut < part->end; cut = next) {
			next = data_part__round_up(part, cut + SEGMENT_SIZE);
			vector__push(&pass.segments, (struct file_segment){ .part = part,
									    .cut = cut,
									    .next_cut = next });
		}
	}
	progress__begin(session->progress, "Indexing records", pass.segments.count);
	TRY(parallel__run((unsigned int)MIN(session->threads, pass.segments.count),
			  read_by_guessing, &pass));

	totals->first_sample_time = UINT64_MAX;
	TRY(join_segments(&pass));
	totals->first_sample_time = MIN(totals->first_sample_time, totals->last_sample_time);
	totals->first_time = earlier_time(totals->first_time, totals->first_sample_time);

	warn_of_damage(&pass);
	machine_log__replay(&pass.log, session->machine);
	TRY(find_losses(&pass));
	if (totals->by_type[RECORD_CALLCHAIN_DEFERRED])
		TRY(deferred_chains__read(&session->chunks->deferred, session->data,
					  session->notes));
	return chunk_index__read_counters(session->chunks, session->data);
}
