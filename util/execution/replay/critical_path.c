// SPDX-License-Identifier: GPL-2.0-only
#include "execution/replay/critical_path.h"

#include "execution/replay/dependencies.h"

void critical_path__exit(struct critical_path *path)
{
	vector__exit(&path->stretches);
}

/* Returns the last period of the thread that was on a CPU last, or else of any; or NULL. */
static struct kept_period *find_end(const struct window *window)
{
	const struct kept_period *latest = window->periods.count ? window->periods.items : NULL;

	vector__for_each(period, &window->periods) {
		if (kept_period__is_on_cpu(period) &&
		    (!kept_period__is_on_cpu(latest) || period->end > latest->end))
			latest = period;
	}
	return latest ? &window->periods.items[window->lanes.items[latest->lane].last] : NULL;
}

static void add_part(struct critical_path *path, struct kept_period *period,
		     struct path_stretch part)
{
	struct path_stretch *later = path->stretches.count ? vector__last(&path->stretches) : NULL;

	if (part.start >= part.end)
		return;
	period->critical_share +=
		(float)((double)(part.end - part.start) / kept_period__ns(period));
	if (later && later->actor == part.actor && later->start == part.end)
		later->start = part.start;
	else
		vector__push(&path->stretches, part);
}

void critical_path__add(struct critical_path *path, struct window *window)
{
	struct kept_period *period = find_end(window);

	for (u64 time = period ? period->end : 0; period;) {
		const struct kept_period *enabler = window__enabler(window, period);

		/* The walk may enter a period before the moment at which that was enabled. */
		bool leaves = enabler && window__enabled_time(window, period) <= time;
		u64 since = leaves ? MAX(window__enabled_time(window, period), period->start)
				   : period->start;

		add_part(path, period,
			 (struct path_stretch){ since, time, window__actor(window, period) });
		if (period->state == ACTOR_ASLEEP && kept_period__is_timed(period))
			path->timed_ns += kept_period__ns(period) * window__weight(window);
		time = leaves ? window__enabled_time(window, period) : since;
		period = leaves ? &window->periods.items[period->enabler]
				: window__previous(window, period);
	}
}
