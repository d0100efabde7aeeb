// SPDX-License-Identifier: GPL-2.0-only
/* Shows the periods that the timeline's pass has kept, as the lanes of a view. */
#include "diagnose/diagnosis.h"

enum {
	/* The critical path is drawn in at most so many pieces for each thread. */
	PATH_RESOLUTION = 5000
};

static enum span_state state_of(const struct period *period)
{
	static const enum span_state by_purpose[] = {
		[PURPOSE_UNKNOWN] = SPAN_OTHER_WAIT, [PURPOSE_LOCK] = SPAN_LOCK,
		[PURPOSE_BARRIER] = SPAN_BARRIER,    [PURPOSE_DISK] = SPAN_IO,
		[PURPOSE_TRANSFER] = SPAN_IO,	     [PURPOSE_EVENT] = SPAN_OTHER_WAIT,
	};

	if (period->state == ACTOR_ASLEEP)
		return period->provenance == PROVENANCE_OBSERVED ? by_purpose[period->purpose]
								 : SPAN_UNSEEN;
	return period->state == ACTOR_RUNNABLE ? SPAN_RUNNABLE : SPAN_RUNNING;
}

static struct span span_of(struct diagnosis *diagnosis, const struct period *period)
{
	struct execution *execution = &diagnosis->profile.execution;
	u64 first_time = MIN(execution->session->totals.first_time, period->start);
	struct span span = { period->start - first_time, period->end - first_time,
			     .state = state_of(period) };

	if (period->state != ACTOR_ASLEEP)
		return span;

	const struct wait_key key = { period->object, NULL, period->stack, period->task->id,
				      period->type };

	span.subject =
		span.state == SPAN_UNSEEN ? NULL : lock_names__of(&diagnosis->locks.names, &key);
	span.function = sites__of(&execution->sites, period->stack, true)->function;

	const struct task *peer = execution__task(execution, period->peer);

	if (period->peer)
		span.holder = interner__printf(&diagnosis->input->namer.texts, "%s %u", peer->comm,
					       peer->tid);
	return span;
}

static int compare_stretches(const void *left, const void *right)
{
	const struct path_stretch *a = left, *b = right;

	return ORDER_BY(COMPARE(a->actor, b->actor), COMPARE(a->start, b->start));
}

/* Gives the lane its part of the path, which has been sorted. */
static void add_critical_ranges(const struct diagnosis *diagnosis, u32 actor, struct lane *lane,
				struct view *view)
{
	const struct critical_path *path = &diagnosis->replay.path;
	u64 first_time = diagnosis->profile.execution.session->totals.first_time;
	u64 shortest_gap = diagnosis->profile.budget.wall_ns / PATH_RESOLUTION;
	AUTO_VECTOR(struct lane_range) ranges = { 0 };
	size_t at =
		PARTITION_POINT(i, path->stretches.count, path->stretches.items[i].actor < actor);

	for (; at < path->stretches.count && path->stretches.items[at].actor == actor; at++) {
		const struct path_stretch *stretch = &path->stretches.items[at];
		const struct lane_range range = { stretch->start - MIN(first_time, stretch->start),
						  stretch->end - MIN(first_time, stretch->start) };

		if (ranges.count && range.start <= vector__last(&ranges)->end + shortest_gap)
			vector__last(&ranges)->end = range.end;
		else
			vector__push(&ranges, range);
	}
	lane->critical =
		arena__copy(&view->arena, ranges.items, ranges.count * sizeof(*ranges.items));
	lane->critical_count = ranges.count;
}

static bool is_brief(const struct lane *lane, u64 wall_ns)
{
	return percent_of(lane->spans[lane->span_count - 1].end - lane->spans->start, wall_ns) <
	       BRIEF_PERCENT;
}

/* Threads that came and went at once would push the others out of sight. */
static int compare_lanes(const void *left, const void *right, void *wall_ns)
{
	const struct lane *a = left, *b = right;

	return ORDER_BY(COMPARE(is_brief(a, *(u64 *)wall_ns), is_brief(b, *(u64 *)wall_ns)),
			COMPARE(a->spans, b->spans));
}

void diagnosis__view_timeline(struct diagnosis *diagnosis, struct view *view)
{
	const struct execution_timeline *timeline = &diagnosis->timeline;
	u64 wall_ns = diagnosis->profile.budget.wall_ns;
	size_t total = 0;

	for (size_t i = 0; i < timeline->lane_count; i++)
		total += timeline->lanes[i].periods.count;

	struct span *spans = arena__new(&view->arena, struct span, total + 1);

	vector__sort(&diagnosis->replay.path.stretches, compare_stretches);
	for (size_t i = 0; i < timeline->lane_count; i++) {
		const struct timeline_lane *lane = &timeline->lanes[i];

		if (!lane->periods.count)
			continue;

		const struct task *task = vector__last(&lane->periods)->task;

		vector__push(&view->lanes,
			     (struct lane){ task->comm, task->pid, task->tid, spans,
					    lane->periods.count,
					    .process = diagnosis__process(diagnosis, task) });
		add_critical_ranges(diagnosis, task->thread, vector__last(&view->lanes), view);
		vector__for_each(period, &lane->periods)
			*spans++ = span_of(diagnosis, period);
	}
	view->has_coarse_lanes = timeline->is_coarse;
	vector__sort_with(&view->lanes, compare_lanes, &wall_ns);
}
