// SPDX-License-Identifier: GPL-2.0-only
#include "session/scan.h"

#include <assert.h>
#include <stdatomic.h>

#include "session/ordered_scan.h"

void scan__add(struct scan *scan, const struct scan_consumer *consumer)
{
	assert(scan->consumer_count < MOST_SCAN_CONSUMERS);
	assert(!consumer->record_types == !consumer->visit_record);
	scan->consumers[scan->consumer_count++] = *consumer;
}

void scan__exit(struct scan *scan)
{
	while (scan->consumer_count) {
		const struct scan_consumer *consumer = &scan->consumers[--scan->consumer_count];

		if (consumer->release)
			consumer->release(consumer->context);
	}
}

struct unordered_scan {
	struct chunk_readers *readers;
	atomic_size_t next_run, next_chunk;
	bool *was_summed; /* beside each chunk of the session */
};

static struct error *take_sums(void *context, unsigned int thread)
{
	struct unordered_scan *scan = context;
	const struct chunk_index *index = scan->readers->scan->session->chunks;
	size_t taken;

	while ((taken = atomic_fetch_add(&scan->next_run, 1)) < index->summed.count) {
		const struct summed_chunks *run = &index->summed.items[taken];

		if (chunk_readers__take_sums(scan->readers, thread, run))
			memset(scan->was_summed + run->first, true, run->count);
	}
	return NULL;
}

static struct error *read_chunks(void *context, unsigned int thread)
{
	struct unordered_scan *scan = context;
	struct chunk_readers *readers = scan->readers;
	const struct chunk *first = readers->scan->session->chunks->chunks.items;
	size_t taken;

	while ((taken = atomic_fetch_add(&scan->next_chunk, 1)) < readers->chunks.count) {
		const struct chunk *chunk = readers->chunks.items[taken];

		if (!scan->was_summed[chunk - first])
			TRY(chunk_readers__read(readers, thread, chunk, NULL));
	}
	return NULL;
}

static bool needs_order(const struct scan *scan)
{
	for (size_t i = 0; i < scan->consumer_count; i++) {
		if (scan->consumers[i].consume)
			return true;
	}
	return false;
}

static bool can_take_sums(const struct scan *scan)
{
	for (size_t i = 0; i < scan->consumer_count; i++) {
		const struct scan_consumer *consumer = &scan->consumers[i];

		if (consumer->record_types || (consumer->visit_sample && !consumer->takes_sums))
			return false;
	}
	return scan->session->chunks->summed.count;
}

static struct error *visit_all(const struct scan *scan)
{
	GUARD(chunk_readers__exit) struct chunk_readers readers;

	chunk_readers__init(&readers, scan);
	if (needs_order(scan))
		return chunk_readers__read_in_order(&readers);

	AUTO_FREE bool *was_summed = xcalloc(scan->session->chunks->chunks.count, sizeof(bool));
	struct unordered_scan unordered = { &readers, .was_summed = was_summed };

	if (can_take_sums(scan))
		TRY(parallel__run(readers.count, take_sums, &unordered));
	return parallel__run(readers.count, read_chunks, &unordered);
}

struct error *scan__run(struct scan *scan)
{
	TRY(visit_all(scan));
	for (size_t i = 0; i < scan->consumer_count; i++) {
		if (scan->consumers[i].end)
			TRY(scan->consumers[i].end(scan->consumers[i].context));
	}
	return NULL;
}

struct error *session__scan(struct session *session, const struct scan_consumer *consumer)
{
	AUTO_SCAN scan = { .session = session };

	scan__add(&scan, consumer);
	return scan__run(&scan);
}
