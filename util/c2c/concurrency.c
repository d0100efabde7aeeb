// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/concurrency.h"

#include "c2c/thresholds.h"
#include "data/format.h"

void concurrency__init(struct concurrency *concurrency, double sampled_share)
{
	double all_missed = 1 - sampled_share;

	*concurrency = (struct concurrency){ .longest_gap = 1 };
	while (100 * all_missed > TOLERATED_MISSES_PERCENT &&
	       concurrency->longest_gap < LONGEST_GAP) {
		all_missed *= 1 - sampled_share;
		concurrency->longest_gap++;
	}
}

void concurrency__exit(struct concurrency *concurrency)
{
	span_by_thread__exit(&concurrency->spans);
}

/* Replaces the thread's own earlier sighting, or else the oldest. */
static void remember(struct concurrency *concurrency, struct sighting now)
{
	struct sighting *replaced = concurrency->latest;

	for (struct sighting *each = concurrency->latest;
	     each < concurrency->latest + REMEMBERED_THREADS; each++) {
		if (each->time && each->thread == now.thread) {
			replaced = each;
			break;
		}
		if (each->time < replaced->time)
			replaced = each;
	}
	*replaced = now;
}

static bool are_apart(struct sighting a, struct sighting b)
{
	return a.thread != b.thread && (a.cpu != b.cpu || a.cpu == ID_UNKNOWN);
}

bool concurrency__add(struct concurrency *concurrency, struct sighting now, u64 period_ns)
{
	struct sampled_span *span = span_by_thread__at(&concurrency->spans, now.thread);
	u64 gap_ns = concurrency->longest_gap * period_ns + period_ns / 2; /* Ticks can be late. */
	bool is_parallel = false;

	if (!span->first || now.time - span->last > gap_ns)
		span->running_since = now.time;
	span->first = span->first ?: now.time;
	span->last = now.time;
	for (size_t i = 0; i < REMEMBERED_THREADS; i++) {
		struct sighting other = concurrency->latest[i];

		is_parallel |= other.time > span->running_since &&
			       now.time - other.time <= gap_ns && are_apart(other, now);
	}
	remember(concurrency, now);
	return is_parallel;
}

u64 concurrency__spanned_ns(const struct concurrency *concurrency)
{
	u64 sum = 0;

	map__for_each(span, &concurrency->spans)
		sum += span->value.last - span->value.first;
	return sum;
}
