// SPDX-License-Identifier: GPL-2.0-only
#include "session/chunks.h"

void chunk_index__delete(struct chunk_index *index)
{
	if (!index)
		return;
	vector__for_each(chunk, &index->chunks)
		vector__exit(&chunk->baseline.values);
	vector__exit(&index->chunks);
	deferred_chains__exit(&index->deferred);
	free(index);
}

static bool has_counters(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__samples(*evsel, PERF_SAMPLE_READ))
			return true;
	}
	return false;
}

struct error *chunk_index__read_counters(struct chunk_index *index, const struct perf_data *data)
{
	GUARD(counter_values__exit) struct counter_values latest = { 0 };
	GUARD(record_reader__exit) struct record_reader reader;
	struct record record;
	struct sample sample;

	record_reader__init(&reader, data);
	if (!has_counters(&data->evlist))
		return NULL;

	vector__for_each(chunk, &index->chunks) {
		record_reader__seek(&reader, &chunk->range);
		while (record_reader__next(&reader, &record)) {
			if (record.type == PERF_RECORD_SAMPLE &&
			    sample__decode(&sample, &data->evlist, &record) &&
			    evsel__samples(sample.stamp.evsel, PERF_SAMPLE_READ))
				counters__track(&latest, &sample, &chunk->baseline);
		}
		TRY(record_reader__error(&reader, data->path));
	}
	return NULL;
}

/* Zeroed memory that shares no cache line with any other. */
static void *allocate_apart(size_t size)
{
	size = (size / PARALLEL_ALIGNMENT + 1) * PARALLEL_ALIGNMENT;
	return memset(must_allocate(aligned_alloc(PARALLEL_ALIGNMENT, size)), 0, size);
}

void chunk_team__init(struct chunk_team *team, struct session *session,
		      const struct scan_workers *workers)
{
	size_t chunks = session->chunks->chunks.count;
	unsigned int size = (unsigned int)MIN(session->threads, MAX(chunks, 1));

	progress__begin(session->progress, "Reading samples", chunks);
	*team = (struct chunk_team){
		.session = session,
		.workers = workers,
		.readers = allocate_apart(size * sizeof(*team->readers)),
		.size = size,
	};
	for (struct chunk_reader *reader = team->readers; reader < team->readers + size; reader++) {
		record_reader__init(&reader->records, session->data);
		reader->data = session->data;
		reader->progress = session->progress;
		reader->deferred = &session->chunks->deferred;
		reader->worker = allocate_apart(workers->size);
		workers->start(workers->context, reader->worker);
	}
}

void chunk_team__exit(struct chunk_team *team)
{
	u64 damaged = 0;

	for (unsigned int i = 0; i < team->size; i++) {
		struct chunk_reader *reader = &team->readers[i];

		team->workers->finish(team->workers->context, reader->worker);
		damaged += reader->damaged;
		free(reader->worker);
		vector__exit(&reader->joined);
		counter_values__exit(&reader->counters);
		record_reader__exit(&reader->records);
	}
	free(team->readers);
	if (damaged)
		notes__warn(team->session->notes, "%s: left out %" PRIu64 " damaged sample%s",
			    team->session->data->path, damaged, plural(damaged));
}

struct error *chunk_reader__visit(struct chunk_reader *reader, const struct chunk *chunk,
				  sample_visitor *visit, void *context)
{
	const struct evlist *evlist = &reader->data->evlist;
	struct record record;
	struct sample sample;

	counters__rewind(&reader->counters, &chunk->baseline);
	record_reader__seek(&reader->records, &chunk->range);
	while (record_reader__next(&reader->records, &record)) {
		if (unlikely(record.type != PERF_RECORD_SAMPLE))
			continue;
		if (unlikely(!sample__decode(&sample, evlist, &record))) {
			reader->damaged++;
			continue;
		}
		if (unlikely(sample__is_deferred(&sample)))
			deferred_chains__join(reader->deferred, &sample, &reader->joined);
		if (unlikely(evsel__samples(sample.stamp.evsel, PERF_SAMPLE_READ)))
			counters__visit(&reader->counters, evlist, &sample, visit, context);
		else
			visit(context, &sample);
	}
	progress__step(reader->progress);
	return record_reader__error(&reader->records, reader->data->path);
}
