// SPDX-License-Identifier: GPL-2.0-only
/*
 * This scan is a pipeline. Chunks are queued by their earliest time. Every thread turns the next
 * one in the queue into a sorted batch of items, up to a few chunks ahead of the merge. The calling
 * thread also merges: before a batch joins, all items before its earliest time can be consumed.
 */
#include "session/ordered_scan.h"

#include <pthread.h>

#include "session/batch.h"

/* Enough that a thread rarely sleeps; few enough that batches stay in the cache. */
enum {
	CHUNKS_AHEAD_PER_THREAD = 16
};

struct queued_chunk {
	struct merge_point start;
	struct batch *batch; /* from when the chunk has been read until it joins the merge */
};

struct ordered_scan {
	struct chunk_readers *readers;
	VECTOR(struct queued_chunk) queue;
	size_t most_ahead;
	struct batch_merge merge;

	pthread_mutex_t lock; /* over the rest, and the queue's batches */
	pthread_cond_t has_batch, has_room;
	size_t taken, merged;
	VECTOR(struct batch *) spare;
	struct error *error;
};

static bool can_take(const struct ordered_scan *scan)
{
	return scan->taken < scan->queue.count && scan->taken < scan->merged + scan->most_ahead;
}

static void fail(struct ordered_scan *scan, struct error *error)
{
	scan->error = error__first(scan->error, error);
	pthread_cond_broadcast(&scan->has_room);
}

/* Called with the lock held, which it drops for the work. */
static void read_next(struct ordered_scan *scan, unsigned int thread)
{
	struct queued_chunk *queued = &scan->queue.items[scan->taken++];
	struct batch *batch = scan->spare.count ? scan->spare.items[--scan->spare.count]
						: xcalloc(1, sizeof(*batch));

	pthread_mutex_unlock(&scan->lock);
	batch__reset(batch, queued->start.rank);

	struct error *error = chunk_readers__read(
		scan->readers, thread, scan->readers->chunks.items[queued->start.rank], batch);

	batch__sort(batch);
	pthread_mutex_lock(&scan->lock);

	queued->batch = batch;
	if (error)
		fail(scan, error);
	pthread_cond_signal(&scan->has_batch);
}

static void read_ahead(struct ordered_scan *scan, unsigned int thread)
{
	pthread_mutex_lock(&scan->lock);
	while (!scan->error && scan->taken < scan->queue.count) {
		if (can_take(scan))
			read_next(scan, thread);
		else
			pthread_cond_wait(&scan->has_room, &scan->lock);
	}
	pthread_mutex_unlock(&scan->lock);
}

/* Adds the batch of @queued to the merge, and helps to read chunks until it is ready. */
static bool join_merge(struct ordered_scan *scan, struct queued_chunk *queued)
{
	pthread_mutex_lock(&scan->lock);
	vector__for_each(batch, &scan->merge.spent)
		vector__push(&scan->spare, *batch);
	scan->merge.spent.count = 0;

	while (!scan->error && !queued->batch) {
		if (can_take(scan))
			read_next(scan, 0);
		else
			pthread_cond_wait(&scan->has_batch, &scan->lock);
	}

	bool joins = !scan->error;

	if (joins)
		batch_merge__add(&scan->merge, MOVE(queued->batch));
	scan->merged++;
	/* Waking the others only at half empty lets them work in long stretches. */
	if (scan->taken <= scan->merged + scan->most_ahead / 2 || scan->taken == scan->queue.count)
		pthread_cond_broadcast(&scan->has_room);
	pthread_mutex_unlock(&scan->lock);
	return joins;
}

static struct error *merge_all(struct ordered_scan *scan)
{
	const struct scan_consumer *consumers = scan->readers->scan->consumers;

	vector__for_each(queued, &scan->queue) {
		TRY(batch_merge__drain(&scan->merge, queued->start, consumers));
		if (!join_merge(scan, queued))
			return NULL;
	}
	return batch_merge__drain(&scan->merge, (struct merge_point){ UINT64_MAX, SIZE_MAX },
				  consumers);
}

static struct error *run_thread(void *context, unsigned int thread)
{
	struct ordered_scan *scan = context;

	if (thread) {
		read_ahead(scan, thread);
		return NULL;
	}

	struct error *error = merge_all(scan);

	pthread_mutex_lock(&scan->lock);
	fail(scan, error);
	pthread_mutex_unlock(&scan->lock);
	return NULL;
}

static int compare_starts(const void *left, const void *right)
{
	const struct queued_chunk *a = left, *b = right;

	return ORDER_BY(COMPARE(a->start.time, b->start.time),
			COMPARE(a->start.rank, b->start.rank));
}

static u64 earliest_time(const struct chunk *chunk, u32 record_types)
{
	if (chunk->record_types & record_types)
		return MIN(chunk->first_sample_time, chunk->first_record_time);
	return chunk->first_sample_time;
}

struct error *chunk_readers__read_in_order(struct chunk_readers *readers)
{
	struct ordered_scan scan = {
		.readers = readers,
		.most_ahead = (size_t)readers->count * CHUNKS_AHEAD_PER_THREAD,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_batch = PTHREAD_COND_INITIALIZER,
		.has_room = PTHREAD_COND_INITIALIZER,
	};

	vector__for_each(chunk, &readers->chunks) {
		struct merge_point start = { earliest_time(*chunk, readers->record_types),
					     scan.queue.count };

		vector__push(&scan.queue, (struct queued_chunk){ .start = start });
	}
	vector__sort(&scan.queue, compare_starts);

	struct error *error = parallel__run(readers->count, run_thread, &scan);

	batch_merge__exit(&scan.merge);
	vector__for_each(queued, &scan.queue)
		batch__delete(queued->batch);
	vector__for_each(batch, &scan.spare)
		batch__delete(*batch);
	vector__exit(&scan.queue);
	vector__exit(&scan.spare);
	return error__first(scan.error, error);
}
