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
	atomic_size_t next_chunk;
};

static struct error *read_chunks(void *context, unsigned int thread)
{
	struct unordered_scan *scan = context;
	struct chunk_readers *readers = scan->readers;
	size_t taken;

	while ((taken = atomic_fetch_add(&scan->next_chunk, 1)) < readers->chunks.count)
		TRY(chunk_readers__read(readers, thread, readers->chunks.items[taken], NULL));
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

static struct error *visit_all(const struct scan *scan)
{
	GUARD(chunk_readers__exit) struct chunk_readers readers;

	chunk_readers__init(&readers, scan);
	if (needs_order(scan))
		return chunk_readers__read_in_order(&readers);
	return parallel__run(readers.count, read_chunks, &(struct unordered_scan){ &readers, 0 });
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
