// SPDX-License-Identifier: GPL-2.0-only
#include "execution/replay/windows.h"

enum {
	/* So many periods take 17 MB, and a replay of them takes a few milliseconds. */
	MOST_PERIODS = 1 << 18,
	SHORT_WINDOWS = 24,

	/* Each window starts with a period of every actor, and must have several more for each. */
	PERIODS_PER_LANE = 4,
};

static void window__exit(struct window *window)
{
	vector__exit(&window->periods);
	vector__exit(&window->lanes);
	lane_numbers__exit(&window->lanes_by_actor);
}

void windows__exit(struct windows *windows)
{
	vector__for_each(window, &windows->list)
		window__exit(window);
	vector__exit(&windows->list);
	awaited_objects__exit(&windows->objects);
	free(windows->lane_by_actor);
	free(windows->on_cpu_ns);
}

u32 windows__find_object(const struct windows *windows, struct awaited_object object)
{
	u32 place = awaited_objects__place(&windows->objects, object);

	return place ? FIRST_REAL_OBJECT + place - 1 : NO_OBJECT;
}

double windows__kept_percent(const struct windows *windows)
{
	u64 kept_ns = 0, whole_ns = 0;

	vector__for_each(window, &windows->list) {
		kept_ns += window->end - window->start;
		whole_ns += window->stands_for_ns;
	}
	return whole_ns ? percent_of(kept_ns, whole_ns) : 100;
}

static void append(struct windows *windows, u32 actor, struct kept_period period)
{
	struct window *window = vector__last(&windows->list);
	u32 *number = &windows->lane_by_actor[actor];

	if (!*number) {
		*lane_numbers__at(&window->lanes_by_actor, actor) = (u32)window->lanes.count;
		vector__push(&window->lanes, (struct window_lane){ actor, .last = NO_PERIOD });
		*number = (u32)window->lanes.count;
	}
	period.lane = *number - 1;
	period.previous = window->lanes.items[period.lane].last;
	window->lanes.items[period.lane].last = (u32)window->periods.count;
	vector__push(&window->periods, period);
}

static bool has_wake_ups(const struct window *window)
{
	return 2 * window->seen_wake_ups > window->sleeps;
}

/* Of the two neighbours that stand for least time, one takes over the time of the other. */
static void drop_window(struct windows *windows)
{
	struct window *pair = windows->list.items;

	for (struct window *other = pair + 1; other + 1 < vector__last(&windows->list); other++) {
		if (other[0].stands_for_ns + other[1].stands_for_ns <
		    pair[0].stands_for_ns + pair[1].stands_for_ns)
			pair = other;
	}

	bool keeps_second = ORDER_BY(COMPARE(has_wake_ups(&pair[1]), has_wake_ups(&pair[0])),
				     COMPARE(pair[1].stands_for_ns, pair[0].stands_for_ns)) > 0;
	struct window *dropped = &pair[!keeps_second];

	pair[keeps_second].stands_for_ns += dropped->stands_for_ns;
	window__exit(dropped);
	memmove(dropped, dropped + 1,
		(size_t)(vector__last(&windows->list) - dropped) * sizeof(*dropped));
	windows->list.count--;
}

static void close_window(struct window *window, u64 time)
{
	window->end = time;
	window->stands_for_ns = time - window->start;
}

/* The periods that reach beyond @time go on in the new window. */
static void start_next_window(struct windows *windows, u64 time)
{
	vector__push(&windows->list, (struct window){ .start = time });

	struct window *full = vector__last(&windows->list) - 1;

	close_window(full, time);
	vector__reserve(&full[1].periods, windows->most_periods);
	vector__for_each(lane, &full->lanes) {
		struct kept_period *last = &full->periods.items[lane->last], rest = *last;

		windows->lane_by_actor[lane->actor] = 0;
		if (last->end <= time)
			continue;
		last->end = rest.start = time;
		append(windows, lane->actor, rest);
	}
	if (windows->list.count > SHORT_WINDOWS)
		drop_window(windows);
}

/* A timer's sample also stands for the moment between it and the sample before. */
static bool goes_on(const struct kept_period *last, const struct period *next)
{
	if (last->state != next->state || last->end != next->start)
		return false;
	if (last->state != ACTOR_WORKING)
		return next->is_continued;
	return !last->stack && (!next->stack || last->end - last->start < period__length(next));
}

static struct kept_period keep(struct windows *windows, const struct period *period)
{
	struct kept_period kept = { period->start,
				    period->end,
				    period->stack,
				    period->task->id,
				    period->waker,
				    .state = period->state,
				    .purpose = period->purpose,
				    .type = period->type,
				    .wake_context = period->wake_context,
				    .ends_by_broadcast = period->ends_by_broadcast,
				    .enabler = NO_PERIOD };

	if (period->state != ACTOR_ASLEEP && period->state != ACTOR_BUSY_WAITING)
		return kept;

	u32 position = awaited_objects__index(
		&windows->objects, (struct awaited_object){ period->object, period->type });

	windows->objects.entries.items[position].value = period->purpose;
	kept.object = FIRST_REAL_OBJECT + position;
	return kept;
}

static void count_sleep(struct windows *windows, const struct period *period)
{
	struct window *window = vector__last(&windows->list);
	bool is_seen = period->wake_context != WAKE_UNSEEN;

	window->sleeps += !period->is_continued;
	windows->sleeps += !period->is_continued;
	window->seen_wake_ups += is_seen;
	windows->seen_wake_ups += is_seen;
}

static void add_period(struct windows *windows, const struct period *period)
{
	struct window *window = vector__last(&windows->list);

	if (window->periods.count >=
		    MAX(windows->most_periods, window->lanes.count * PERIODS_PER_LANE) &&
	    period->start > window->start) {
		start_next_window(windows, period->start);
		window = vector__last(&windows->list);
	}

	u32 number = windows->lane_by_actor[period->task->thread];

	if (period->state == ACTOR_GONE) {
		if (number)
			window->lanes.items[number - 1].ends_in_exit = period->task->ends_in_exit;
		return;
	}
	if (period->state == ACTOR_ASLEEP)
		count_sleep(windows, period);
	if (period__is_on_cpu(period))
		windows->on_cpu_ns[period->task->thread] += period__length(period);

	struct kept_period kept = keep(windows, period);
	struct kept_period *last =
		number ? &window->periods.items[window->lanes.items[number - 1].last] : NULL;

	if (!last || !goes_on(last, period)) {
		append(windows, period->task->thread, kept);
		return;
	}
	kept.start = last->start;
	kept.lane = last->lane;
	kept.previous = last->previous;
	*last = kept;
}

/* A sleep that its wake-up overtook is a dependency like any other, so it gets a nanosecond. */
static void see_period(void *context, const struct period *period)
{
	if (period->state != ACTOR_RUNNABLE || period->wake_context == WAKE_UNSEEN ||
	    period->is_continued) {
		add_period(context, period);
		return;
	}

	struct period asleep = *period;

	asleep.state = ACTOR_ASLEEP;
	asleep.end = asleep.start + 1;
	add_period(context, &asleep);
	if (period->end > asleep.end)
		add_period(context, &(struct period){ asleep.end, period->end, period->task,
						      .state = ACTOR_RUNNABLE });
}

static void finish(void *context)
{
	struct windows *windows = context;
	struct window *window = vector__last(&windows->list);

	close_window(window, MAX(windows->execution->end, window->start));
}

/* Each sleep has two switches and three periods, and each sample of a timer has one more. */
static u64 expected_periods(const struct execution *execution)
{
	const struct session *session = execution->session;
	u64 count = 0;

	for (size_t i = 0; i < execution->actor_count; i++)
		count += execution->actors[i].switches * 3 / 2;
	vector__for_each(evsel, &session->data->evlist.evsels)
		count += evsel__counts_time(*evsel)
				 ? session->totals.by_event[(*evsel)->index].samples
				 : 0;
	return count;
}

void windows__add_pass(struct windows *windows, struct execution *execution)
{
	windows->execution = execution;
	windows->lane_by_actor = xcalloc(execution->actor_count, sizeof(*windows->lane_by_actor));
	windows->on_cpu_ns = xcalloc(execution->actor_count, sizeof(*windows->on_cpu_ns));
	windows->most_periods = expected_periods(execution) <= MOST_PERIODS
					? 2 * MOST_PERIODS
					: MOST_PERIODS / SHORT_WINDOWS;
	vector__push(&windows->list, (struct window){ .start = execution->start });
	execution__add_pass(execution,
			    &(struct execution_pass){ windows, see_period, .finish = finish });
}
