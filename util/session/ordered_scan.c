// SPDX-License-Identifier: GPL-2.0-only
/*
 * The scan in time order is a pipeline. Chunks are queued by their earliest sample. Every thread
 * distils the next one in the queue, up to a few ahead of the merge, while the calling thread
 * merges: before a chunk joins, all that is earlier than its earliest sample can be consumed.
 */
#include <pthread.h>

#include "session/chunks.h"
#include "session/digest.h"

/* Enough that a thread rarely sleeps; few enough that digests stay in the cache. */
enum {
	CHUNKS_AHEAD_PER_THREAD = 16
};

struct turn {
	struct merge_point start;
	struct digest *digest; /* from when it is distilled until it joins the merge */
};

struct ordered_scan {
	struct chunk_team team;
	const struct scan_stages *stages;
	VECTOR(struct turn) queue;
	size_t most_ahead;
	struct digest_merge merge;

	pthread_mutex_t lock; /* over the rest, and the queue's digests */
	pthread_cond_t distilled, has_room;
	size_t taken, merged;
	VECTOR(struct digest *) spare;
	struct error *error;
};

struct distillery {
	const struct scan_stages *stages;
	void *worker;
	struct digest *digest;
};

static void distil_sample(void *context, const struct sample *sample)
{
	const struct distillery *distillery = context;

	distillery->stages->distil(distillery->worker, sample, distillery->digest);
}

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
static void distil_next(struct ordered_scan *scan, struct chunk_reader *reader)
{
	struct turn *turn = &scan->queue.items[scan->taken++];
	struct digest *digest = scan->spare.count ? scan->spare.items[--scan->spare.count]
						  : xcalloc(1, sizeof(*digest));
	struct distillery distillery = { scan->stages, reader->worker, digest };
	const struct chunk *chunk = &scan->team.session->chunks->chunks.items[turn->start.rank];

	pthread_mutex_unlock(&scan->lock);
	digest__reset(digest, turn->start.rank);

	struct error *error = chunk_reader__visit(reader, chunk, distil_sample, &distillery);

	digest__sort(digest);
	pthread_mutex_lock(&scan->lock);

	turn->digest = digest;
	if (error)
		fail(scan, error);
	pthread_cond_signal(&scan->distilled);
}

static void distil_ahead(struct ordered_scan *scan, struct chunk_reader *reader)
{
	pthread_mutex_lock(&scan->lock);
	while (!scan->error && scan->taken < scan->queue.count) {
		if (can_take(scan))
			distil_next(scan, reader);
		else
			pthread_cond_wait(&scan->has_room, &scan->lock);
	}
	pthread_mutex_unlock(&scan->lock);
}

/* Adds the digest of @turn to the merge, and helps to distil until it is ready. */
static bool join_merge(struct ordered_scan *scan, struct turn *turn)
{
	pthread_mutex_lock(&scan->lock);
	vector__for_each(digest, &scan->merge.spent)
		vector__push(&scan->spare, *digest);
	scan->merge.spent.count = 0;

	while (!scan->error && !turn->digest) {
		if (can_take(scan))
			distil_next(scan, &scan->team.readers[0]);
		else
			pthread_cond_wait(&scan->distilled, &scan->lock);
	}

	bool joins = !scan->error;

	if (joins)
		digest_merge__add(&scan->merge, MOVE(turn->digest));
	scan->merged++;
	/* Waking the others only at half empty lets them work in long stretches. */
	if (scan->taken <= scan->merged + scan->most_ahead / 2 || scan->taken == scan->queue.count)
		pthread_cond_broadcast(&scan->has_room);
	pthread_mutex_unlock(&scan->lock);
	return joins;
}

static struct error *merge_all(struct ordered_scan *scan)
{
	void *context = scan->team.workers->context;

	vector__for_each(turn, &scan->queue) {
		TRY(digest_merge__drain(&scan->merge, turn->start, scan->stages, context));
		if (!join_merge(scan, turn))
			return NULL;
	}
	return digest_merge__drain(&scan->merge, (struct merge_point){ UINT64_MAX, SIZE_MAX },
				   scan->stages, context);
}

static struct error *run_thread(void *context, unsigned int worker)
{
	struct ordered_scan *scan = context;

	if (worker) {
		distil_ahead(scan, &scan->team.readers[worker]);
		return NULL;
	}

	struct error *error = merge_all(scan);

	pthread_mutex_lock(&scan->lock);
	fail(scan, error);
	pthread_mutex_unlock(&scan->lock);
	return NULL;
}

static int compare_turns(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	return ORDER_BY(COMPARE(a->start.time, b->start.time),
			COMPARE(a->start.rank, b->start.rank));
}

struct error *session__scan_in_order(struct session *session, const struct scan_workers *workers,
				     const struct scan_stages *stages)
{
	struct ordered_scan scan = {
		.stages = stages,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.distilled = PTHREAD_COND_INITIALIZER,
		.has_room = PTHREAD_COND_INITIALIZER,
	};

	vector__for_each(chunk, &session->chunks->chunks)
		vector__push(&scan.queue,
			     (struct turn){ .start = { chunk->first_time, scan.queue.count } });
	vector__sort(&scan.queue, compare_turns);

	chunk_team__init(&scan.team, session, workers);
	scan.most_ahead = (size_t)scan.team.size * CHUNKS_AHEAD_PER_THREAD;

	struct error *error = parallel__run(scan.team.size, run_thread, &scan);

	chunk_team__exit(&scan.team);
	digest_merge__exit(&scan.merge);
	vector__for_each(turn, &scan.queue)
		digest__delete(turn->digest);
	vector__for_each(digest, &scan.spare)
		digest__delete(*digest);
	vector__exit(&scan.queue);
	vector__exit(&scan.spare);
	return error__first(scan.error, error);
}
