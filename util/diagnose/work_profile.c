// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/work_profile.h"

enum {
	/* Samples stand for at most so many times their own time. */
	MOST_UNSAMPLED_RATIO = 4
};

struct sampled_and_not {
	double sampled_ns, unsampled_ns;
};

/* The stack of a key is NULL. */
DEFINE_MAP(times_by_task, struct work_key, struct sampled_and_not);

static double selected_ns(const struct kept_period *period, enum work_selection selection)
{
	if (period->state != ACTOR_WORKING)
		return 0;
	return kept_period__ns(period) * (selection & WORK_SPARE ? period->spare_share : 1) *
	       (selection & WORK_CRITICAL ? period->critical_share : 1);
}

static void add_window(struct work_profile *profile, struct times_by_task *times,
		       const struct window *window, enum work_selection selection)
{
	vector__for_each(period, &window->periods) {
		double ns = selected_ns(period, selection) * window__weight(window);
		struct work_key key = { NULL, period->task,
					selection & WORK_SPARE ? period->object : NO_OBJECT };

		if (ns <= 0)
			continue;

		struct sampled_and_not *time = times_by_task__at(times, key);

		*(period->stack ? &time->sampled_ns : &time->unsampled_ns) += ns;
		key.stack = period->stack;
		if (key.stack)
			*work_profile__at(profile, key) += ns;
	}
}

static bool has_enough_samples(const struct sampled_and_not *time)
{
	return time->unsampled_ns <= time->sampled_ns * MOST_UNSAMPLED_RATIO;
}

/* The sort must not depend on addresses, so it keeps the order in which the samples came. */
static int compare_actors(const void *left, const void *right)
{
	const struct sample_totals_entry *a = *(void *const *)left, *b = *(void *const *)right;

	return ORDER_BY(COMPARE(a->key.actor, b->key.actor), COMPARE(a, b));
}

static void spread_like_all_samples(struct work_profile *profile, const struct times_by_task *times,
				    const struct sample_totals *samples,
				    const struct execution *execution)
{
	AUTO_VECTOR(const struct sample_totals_entry *) sorted = { 0 };

	map__for_each(entry, samples)
		vector__push(&sorted, entry);
	vector__sort(&sorted, compare_actors);
	map__for_each(time, times) {
		u32 actor = execution__task(execution, time->key.task)->thread;
		size_t first = PARTITION_POINT(i, sorted.count, sorted.items[i]->key.actor < actor),
		       end = first;
		struct work_key key = time->key;
		u64 count = 0;

		if (has_enough_samples(&time->value))
			continue;
		for (; end < sorted.count && sorted.items[end]->key.actor == actor; end++)
			count += sorted.items[end]->value;
		if (!count)
			*work_profile__at(profile, key) += time->value.unsampled_ns;
		for (size_t i = first; i < end; i++) {
			key.stack = sorted.items[i]->key.stack;
			*work_profile__at(profile, key) += time->value.unsampled_ns *
							   (double)sorted.items[i]->value /
							   (double)count;
		}
	}
}

struct work_profile work_profile__of(const struct windows *windows,
				     const struct sample_totals *samples,
				     enum work_selection selection)
{
	GUARD(times_by_task__exit) struct times_by_task times = { 0 };
	struct work_profile profile = { 0 };

	vector__for_each(window, &windows->list)
		add_window(&profile, &times, window, selection);
	map__for_each(entry, &profile) {
		const struct sampled_and_not *time = times_by_task__at(
			&times, (struct work_key){ NULL, entry->key.task, entry->key.barrier });

		entry->value *=
			has_enough_samples(time) ? 1 + time->unsampled_ns / time->sampled_ns : 1;
	}
	spread_like_all_samples(&profile, &times, samples, windows->execution);
	return profile;
}
