// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/stand_ins.h"

#include <math.h>

#include "execution/thresholds.h"

enum {
	MOST_EPOCHS = 64
};

void stand_ins__init(struct stand_ins *stand_ins, u64 first_time, u64 last_time, bool is_polled)
{
	u64 epoch_ns = (MAX(last_time, first_time) - first_time) / MOST_EPOCHS;

	*stand_ins = (struct stand_ins){ first_time, MAX(epoch_ns, (u64)SHORTEST_EPOCH_NS),
					 .is_polled = is_polled };
}

void stand_ins__exit(struct stand_ins *stand_ins)
{
	stand_in_pools__exit(&stand_ins->pools);
}

static struct pool_key key_of(const struct stand_ins *stand_ins, u32 thread, u64 start, u64 ns)
{
	return (struct pool_key){ thread, (u16)(64 - __builtin_clzll(ns | 1)),
				  (u16)((start - stand_ins->first_time) / stand_ins->epoch_ns) };
}

/* Each of the sleeps so far is equally likely to be kept. */
void stand_ins__offer(struct stand_ins *stand_ins, u32 thread, u64 start, struct stand_in sleep)
{
	struct stand_in_pool *pool = stand_in_pools__at(
		&stand_ins->pools, key_of(stand_ins, thread, start, (u64)sleep.ns));
	u64 at = pool->count < STAND_INS_PER_POOL
			 ? pool->count++
			 : hash__mix(thread + 1, (u64)pool->offered << 32) % (pool->offered + 1ULL);

	pool->offered++;
	if (at < STAND_INS_PER_POOL)
		pool->items[at] = sleep;
}

void stand_ins__keep(struct stand_ins *stand_ins, const bool *recurs)
{
	map__for_each(entry, &stand_ins->pools) {
		struct stand_in_pool *pool = &entry->value;

		for (u32 i = pool->count; i--;) {
			if (!recurs[pool->items[i].edge])
				pool->items[i] = pool->items[--pool->count];
		}
	}
}

/* Returns 0, -1, 1, -2, 2 and so on. */
static int nth_nearest(int n)
{
	return n % 2 ? -(n + 1) / 2 : n / 2;
}

static const struct stand_in *next_in_pool(struct stand_in_pool *pool, double longest_ns)
{
	for (u32 i = 0; pool && i < pool->count; i++) {
		const struct stand_in *stand_in = &pool->items[pool->used++ % pool->count];

		if (stand_in->ns <= longest_ns)
			return stand_in;
	}
	return NULL;
}

/* The length says more about a sleep than its time does, so the search varies the epoch first. */
const struct stand_in *stand_ins__next(struct stand_ins *stand_ins, u32 thread, u64 start, u64 ns)
{
	const struct pool_key own = key_of(stand_ins, thread, start, ns);
	int farthest = stand_ins->is_polled ? FARTHEST_POLLED_MAGNITUDE : FARTHEST_MAGNITUDE;
	double longest_ns = stand_ins->is_polled
				    ? MAX((double)ns * LONGEST_POLLED_RATIO, SHORT_SLEEP_NS)
				    : INFINITY;

	for (int i = 0; map__count(&stand_ins->pools) && i <= 2 * farthest; i++) {
		int magnitude = own.magnitude + nth_nearest(i);

		for (int j = 0; j <= 2 * FARTHEST_EPOCH; j++) {
			const struct pool_key key = { thread, (u16)magnitude,
						      (u16)(own.epoch + nth_nearest(j)) };
			const struct stand_in *found = next_in_pool(
				stand_in_pools__find(&stand_ins->pools, key), longest_ns);

			if (found)
				return found;
		}
	}
	return NULL;
}
