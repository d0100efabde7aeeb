// SPDX-License-Identifier: GPL-2.0-only
#include "session/chunk_readers.h"

/* One consumer's subscription to the samples of one event. */
struct subscription {
	void (*visit)(void *worker, const struct sample *sample, struct scan_thread *thread);
	void *worker;
	u32 consumer;
};

struct chunk_reader {
	_Alignas(PARALLEL_ALIGNMENT) struct record_reader records;
	struct counter_values counters;
	chain_buffer joined;
	u64 damaged;
	void *workers[MOST_SCAN_CONSUMERS];

	/* Each event has a row of `row_length`, which ends with one that has no function. */
	struct subscription *subscriptions;
	size_t row_length;

	struct scan_thread thread;
};

/* Zeroed memory that shares no cache line with any other. */
static void *allocate_apart(size_t size)
{
	size = (size / PARALLEL_ALIGNMENT + 1) * PARALLEL_ALIGNMENT;
	return memset(must_allocate(aligned_alloc(PARALLEL_ALIGNMENT, size)), 0, size);
}

static void subscribe(struct chunk_reader *reader, const struct scan *scan,
		      const struct evsel *evsel)
{
	struct subscription *next = &reader->subscriptions[evsel->index * reader->row_length];

	for (u32 i = 0; i < scan->consumer_count; i++) {
		const struct scan_consumer *consumer = &scan->consumers[i];

		if (consumer->visit_sample &&
		    (!consumer->wants_event || consumer->wants_event(consumer->context, evsel)))
			*next++ = (struct subscription){ consumer->visit_sample, reader->workers[i],
							 i };
	}
}

static void chunk_reader__init(struct chunk_reader *reader, const struct scan *scan)
{
	const struct evlist *evlist = &scan->session->data->evlist;

	record_reader__init(&reader->records, scan->session->data);
	reader->thread.samples = 1;
	resolver__init(&reader->thread.resolver, scan->session->machine);
	for (size_t i = 0; i < scan->consumer_count; i++) {
		const struct scan_consumer *consumer = &scan->consumers[i];

		reader->workers[i] = consumer->worker_size ? allocate_apart(consumer->worker_size)
							   : consumer->context;
		if (consumer->start_worker)
			consumer->start_worker(consumer->context, reader->workers[i],
					       &reader->thread);
	}
	reader->row_length = scan->consumer_count + 1;
	reader->subscriptions =
		xcalloc(evlist->evsels.count * reader->row_length, sizeof(*reader->subscriptions));
	vector__for_each(evsel, &evlist->evsels)
		subscribe(reader, scan, *evsel);
}

static void chunk_reader__exit(struct chunk_reader *reader, const struct scan *scan)
{
	for (size_t i = 0; i < scan->consumer_count; i++) {
		const struct scan_consumer *consumer = &scan->consumers[i];

		if (consumer->finish_worker)
			consumer->finish_worker(consumer->context, reader->workers[i]);
		if (consumer->worker_size)
			free(reader->workers[i]);
	}
	free(reader->subscriptions);
	vector__exit(&reader->joined);
	counter_values__exit(&reader->counters);
	record_reader__exit(&reader->records);
}

void chunk_readers__init(struct chunk_readers *readers, const struct scan *scan)
{
	struct session *session = scan->session;

	*readers = (struct chunk_readers){ .scan = scan };
	for (size_t i = 0; i < scan->consumer_count; i++)
		readers->record_types |= scan->consumers[i].record_types;
	vector__for_each(chunk, &session->chunks->chunks) {
		if (chunk->record_types &
		    (readers->record_types | RECORD_TYPE_BIT(PERF_RECORD_SAMPLE)))
			vector__push(&readers->chunks, chunk);
	}
	progress__begin(session->progress, "Reading samples", readers->chunks.count);
	readers->count = (unsigned int)MIN(session->threads, MAX(readers->chunks.count, 1));
	readers->readers = allocate_apart(readers->count * sizeof(*readers->readers));
	for (unsigned int i = 0; i < readers->count; i++)
		chunk_reader__init(&readers->readers[i], scan);
}

void chunk_readers__exit(struct chunk_readers *readers)
{
	const struct session *session = readers->scan->session;
	u64 damaged = 0;

	for (unsigned int i = 0; i < readers->count; i++) {
		damaged += readers->readers[i].damaged;
		chunk_reader__exit(&readers->readers[i], readers->scan);
	}
	free(readers->readers);
	vector__exit(&readers->chunks);
	if (damaged)
		notes__warn(session->notes, "%s: left out %" PRIu64 " damaged sample%s",
			    session->data->path, damaged, plural(damaged));
}

static inline void dispatch_sample(void *context, const struct sample *sample)
{
	struct chunk_reader *reader = context;

	for (const struct subscription *each =
		     &reader->subscriptions[sample->stamp.evsel->index * reader->row_length];
	     each->visit; each++) {
		reader->thread.consumer = each->consumer;
		each->visit(each->worker, sample, &reader->thread);
	}
}

static void dispatch_record(struct chunk_reader *reader, const struct scan *scan,
			    const struct record *record)
{
	const struct stamp stamp = stamp__of_record(&scan->session->data->evlist, record);

	for (u32 i = 0; i < scan->consumer_count; i++) {
		reader->thread.consumer = i;
		if (scan->consumers[i].record_types & RECORD_TYPE_BIT(record->type))
			scan->consumers[i].visit_record(reader->workers[i], record, &stamp,
							&reader->thread);
	}
}

bool chunk_readers__take_sums(struct chunk_readers *readers, unsigned int thread,
			      const struct summed_chunks *run)
{
	struct chunk_reader *reader = &readers->readers[thread];
	const struct evlist *evlist = &readers->scan->session->data->evlist;
	struct sample sample = { 0 };

	if (!sample_sums__are_exact(&run->sums, evlist, &reader->thread.resolver))
		return false;
	map__for_each(sum, &run->sums) {
		sample.stamp = sample_sum__stamp(sum, evlist);
		sample.ip = sum->key.ip;
		sample.period = sum->value.period;
		reader->thread.samples = sum->value.samples;
		dispatch_sample(reader, &sample);
	}
	reader->thread.samples = 1;
	progress__advance(readers->scan->session->progress, run->count);
	return true;
}

struct error *chunk_readers__read(struct chunk_readers *readers, unsigned int thread,
				  const struct chunk *chunk, struct batch *batch)
{
	struct chunk_reader *reader = &readers->readers[thread];
	const struct session *session = readers->scan->session;
	const struct evlist *evlist = &session->data->evlist;
	struct record record;
	struct sample sample;

	reader->thread.batch = batch;
	counters__rewind(&reader->counters, &chunk->baseline);
	record_reader__seek(&reader->records, &chunk->range);
	while (record_reader__next(&reader->records, &record)) {
		if (unlikely(record.type != PERF_RECORD_SAMPLE)) {
			if (readers->record_types & record__type_bit(&record))
				dispatch_record(reader, readers->scan, &record);
			continue;
		}
		if (unlikely(!sample__decode(&sample, evlist, &record))) {
			reader->damaged++;
			continue;
		}
		if (unlikely(sample__is_deferred(&sample)))
			deferred_chains__join(&session->chunks->deferred, &sample, &reader->joined);
		if (unlikely(evsel__samples(sample.stamp.evsel, PERF_SAMPLE_READ)))
			counters__visit(&reader->counters, evlist, &sample, dispatch_sample,
					reader);
		else
			dispatch_sample(reader, &sample);
	}
	progress__advance(session->progress, 1);
	return record_reader__error(&reader->records, session->data->path);
}
