// SPDX-License-Identifier: GPL-2.0-only
#include "execution/passes/timeline.h"

enum {
	/* A lane may have this many periods, however many lanes there are. */
	FEWEST_PERIODS = 100,

	/* There is one for each state, and for sleeps one for each purpose. */
	PERIOD_CLASSES = ACTOR_ASLEEP + PURPOSE_EVENT + 1,
};

void execution_timeline__exit(struct execution_timeline *timeline)
{
	for (size_t i = 0; i < timeline->lane_count; i++)
		vector__exit(&timeline->lanes[i].periods);
	free(timeline->lanes);
}

static struct period observed_part(const struct period *period)
{
	struct period bare = { period->start, period->end, .task = period->task };

	if (period__is_on_cpu(period)) {
		bare.state = ACTOR_WORKING;
		bare.is_continued = true;
		return bare;
	}
	if (period->provenance == PROVENANCE_OBSERVED)
		return *period;
	bare.state = ACTOR_ASLEEP;
	bare.provenance = PROVENANCE_UNKNOWN;
	bare.is_continued = period->is_continued || period->state == ACTOR_RUNNABLE;
	return bare;
}

static size_t class_of(const struct period *period)
{
	return period->state + (period->state == ACTOR_ASLEEP ? period->purpose : 0U);
}

/* Replaces the periods that are not final with one: the longest of the class with the most time. */
static void join_latest(struct timeline_lane *lane)
{
	struct period *first = &lane->periods.items[lane->joined],
		      *last = vector__last(&lane->periods);
	struct period *longest[PERIOD_CLASSES] = { 0 };
	u64 totals[PERIOD_CLASSES] = { 0 };
	size_t chief = class_of(first);

	for (struct period *period = first; period <= last; period++) {
		size_t class = class_of(period);

		totals[class] += period__length(period);
		if (!longest[class] || period__length(period) > period__length(longest[class]))
			longest[class] = period;
		chief = totals[class] > totals[chief] ? class : chief;
	}

	struct period joined = *longest[chief];

	joined.start = first->start;
	joined.end = last->end;
	*first = joined;
	lane->periods.count = ++lane->joined;
}

static void see_period(void *context, const struct period *period)
{
	struct timeline_lane *lane =
		&((struct execution_timeline *)context)->lanes[period->task->thread];
	struct period *last =
		lane->periods.count > lane->joined ? vector__last(&lane->periods) : NULL;
	struct period shown = observed_part(period);

	if (period->state == ACTOR_GONE) {
		if (last)
			join_latest(lane);
		return;
	}
	if (last && shown.is_continued && last->state == shown.state) {
		shown.start = last->start;
		*last = shown;
		return;
	}
	if (last && MAX(last->end - lane->periods.items[lane->joined].start,
			period__length(&shown)) >= lane->width)
		join_latest(lane);
	vector__push(&lane->periods, shown);
}

/* Every second switch is a sleep at most, and a sleep's wake-up starts a further period. */
static u64 most_periods_of(const struct actor_summary *actor)
{
	return actor->switches + actor->switches / 2;
}

void execution_timeline__add_pass(struct execution_timeline *timeline, struct execution *execution,
				  size_t most_periods)
{
	u64 total = 0, active = 0;

	timeline->lane_count = execution->actor_count;
	timeline->lanes = xcalloc(timeline->lane_count, sizeof(*timeline->lanes));
	for (size_t i = 0; i < execution->actor_count; i++) {
		total += most_periods_of(&execution->actors[i]);
		active += execution->actors[i].switches != 0;
	}
	for (size_t i = 0; total > most_periods && i < execution->actor_count; i++) {
		const struct actor_summary *actor = &execution->actors[i];
		u64 most = MAX(most_periods / MAX(active, 1), (u64)FEWEST_PERIODS);
		u64 lifetime_ns =
			MIN(actor->last_time - actor->first_time, execution__wall_ns(execution));

		if (most_periods_of(actor) > most) {
			timeline->lanes[i].width = lifetime_ns / (most / 2);
			timeline->is_coarse = true;
		}
	}
	execution__add_pass(execution,
			    &(struct execution_pass){ timeline, .see_period = see_period });
}
