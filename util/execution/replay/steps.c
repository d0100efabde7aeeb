// SPDX-License-Identifier: GPL-2.0-only
#include "execution/replay/steps.h"

#include "execution/replay/dependencies.h"
#include "execution/thresholds.h"

/* A step that has no length, and lies at one moment of a period. */
struct mark {
	u32 period;
	u32 order; /* Marks of the same moment keep the order in which they were made. */
	u64 time;
	struct step step;
};

struct graph_object {
	u32 sleepers;
	u64 awaited_since, released_time; /* of a lock */
	const struct kept_period *leaver; /* The last sleep on a lock, if no release ended it. */
	VECTOR(const struct kept_period *) arrivals; /* at a barrier that is yet to be released */
};

struct graph_lane {
	u32 last_step;
	u32 last_cause; /* of a sleep, and of the wait for a free CPU after it */
	u64 released_time;
	const struct kept_period *join; /* It has woken from this sleep, and has not yet run. */
	VECTOR(const struct kept_period *) ended_children; /* their last periods */
};

struct lane_and_object {
	u32 lane, object;
};

DEFINE_MAP(waits_by_lane, struct lane_and_object, u32);
DEFINE_MAP(object_states, u32, struct graph_object);

struct graph_writer {
	const struct execution *execution;
	const struct window *window;
	float own_queueing_share;
	struct step_graph graph;
	VECTOR(struct mark) marks;
	struct object_states objects;
	struct waits_by_lane lock_waits;
	struct graph_lane *lanes;
};

static void graph_writer__exit(struct graph_writer *writer)
{
	map__for_each(object, &writer->objects)
		vector__exit(&object->value.arrivals);
	for (size_t i = 0; i < writer->window->lanes.count; i++)
		vector__exit(&writer->lanes[i].ended_children);
	waits_by_lane__exit(&writer->lock_waits);
	object_states__exit(&writer->objects);
	vector__exit(&writer->marks);
	free(writer->lanes);
}

void step_graph__exit(struct step_graph *graph)
{
	vector__exit(&graph->steps);
	vector__exit(&graph->threads);
}

/* A moment within a period. */
struct point {
	const struct kept_period *period;
	u64 time;
};

static void add_mark(struct graph_writer *writer, struct point at, struct step step)
{
	vector__push(&writer->marks, (struct mark){ window__position(writer->window, at.period),
						    (u32)writer->marks.count, at.time, step });
}

static void add_dependency(struct graph_writer *writer, struct point from, struct point to,
			   u32 object)
{
	u32 signal = writer->graph.signal_count++;

	add_mark(writer, from, (struct step){ DO_SIGNAL, .signal = signal });
	add_mark(writer, to, (struct step){ DO_AWAIT, .object = object, .signal = signal });
}

static struct point start_of(const struct kept_period *period)
{
	return (struct point){ period, period->start };
}

static struct point enabling_of(const struct graph_writer *writer, const struct kept_period *period)
{
	return (struct point){ window__enabler(writer->window, period),
			       window__enabled_time(writer->window, period) };
}

/* Whether the enabler itself spent most of @sleep in a delay, and so only passed that on. */
static bool passes_on_delay(const struct window *window, const struct kept_period *enabler,
			    const struct kept_period *sleep)
{
	u64 middle = sleep->start + (sleep->end - sleep->start) / 2;

	while (enabler && enabler->state != ACTOR_ASLEEP && enabler->start > middle)
		enabler = window__previous(window, enabler);
	return enabler && enabler->state == ACTOR_ASLEEP && enabler->enabler == NO_PERIOD &&
	       enabler->start <= middle;
}

/*
 * Returns the object without which the thread would not have slept. Nothing can take away the wait
 * for a thread that has work to do first, except that such a wait may be for an unknown lock.
 */
static u32 cause_of(const struct graph_writer *writer, const struct kept_period *sleep)
{
	const struct kept_period *enabler = window__enabler(writer->window, sleep);

	if (sleep->purpose == PURPOSE_LOCK || sleep->purpose == PURPOSE_UNKNOWN)
		return sleep->object;
	if (kept_period__is_timed(sleep) ||
	    (enabler && !passes_on_delay(writer->window, enabler, sleep)))
		return NO_OBJECT;
	return sleep->object;
}

/* Returns where the releaser's critical section began, given that it held the lock at @since. */
static struct point find_section_start(const struct graph_writer *writer, struct point release,
				       u32 lock, u64 since, bool is_first_look)
{
	const struct kept_period *period = release.period, *previous;
	u64 earliest = writer->lanes[period->lane].released_time;

	while (period->start > since && (previous = window__previous(writer->window, period)) &&
	       !(previous->state == ACTOR_ASLEEP && previous->object == lock))
		period = previous;
	if (period->start > since || kept_period__is_on_cpu(period))
		return (struct point){ period, MAX(period->start, since) };
	while (is_first_look && period->state != ACTOR_ASLEEP && period->start > earliest &&
	       (previous = window__previous(writer->window, period)) &&
	       kept_period__is_on_cpu(previous))
		period = previous;
	return (struct point){ period, MIN(MAX(period->start, earliest), period->end) };
}

/* A thread that comes to a lock once, or that does no work, waits for that holder and no other. */
static bool waits_for_holder(const struct graph_writer *writer, const struct kept_period *sleep)
{
	const u32 *waits = waits_by_lane__find(
		&writer->lock_waits, (struct lane_and_object){ sleep->lane, sleep->object });

	return sleep->enabler != NO_PERIOD &&
	       (*waits < FEWEST_WAITS_PER_THREAD ||
		!execution__works(writer->execution, window__actor(writer->window, sleep)));
}

/* Whether CPUs were short for most of the sleep, so that its length says little about the lock. */
static bool was_crowded(const struct kept_period *sleep)
{
	return sleep->crowded_share > 0.5F;
}

static void end_lock_wait(struct graph_writer *writer, const struct kept_period *sleep)
{
	struct graph_object *lock = object_states__at(&writer->objects, sleep->object);
	bool is_crowded = was_crowded(sleep);
	const struct step take = { is_crowded ? DO_TAKE : DO_ENTER, .object = sleep->object };
	const struct step release = { is_crowded ? DO_RELEASE : DO_LEAVE, .object = sleep->object };
	u64 since = MAX(lock->awaited_since, lock->released_time);

	lock->sleepers--;
	lock->leaver = sleep->enabler == NO_PERIOD ? sleep : NULL;
	if (waits_for_holder(writer, sleep)) {
		add_dependency(writer, enabling_of(writer, sleep), start_of(sleep), sleep->object);
		return;
	}
	if (is_crowded) {
		add_mark(writer, (struct point){ sleep, sleep->end }, take);
		add_mark(writer, (struct point){ sleep, sleep->end }, release);
	}
	if (sleep->enabler == NO_PERIOD || enabling_of(writer, sleep).time <= since)
		return;

	const struct point end = enabling_of(writer, sleep);

	add_mark(writer,
		 find_section_start(writer, end, sleep->object, since, since > lock->released_time),
		 take);
	add_mark(writer, end, release);
	lock->released_time = writer->lanes[end.period->lane].released_time = end.time;
}

static void await_arrivals(struct graph_writer *writer, const struct kept_period *sleep)
{
	struct graph_object *barrier = object_states__at(&writer->objects, sleep->object);
	const struct point release = enabling_of(writer, sleep);
	size_t later = 0;

	vector__for_each(arrival, &barrier->arrivals) {
		if ((*arrival)->start >= release.time)
			barrier->arrivals.items[later++] = *arrival;
		else if ((*arrival)->lane != release.period->lane)
			add_dependency(writer, start_of(*arrival), release, NO_OBJECT);
	}
	barrier->arrivals.count = later;
}

static void end_sleep(struct graph_writer *writer, const struct kept_period *sleep)
{
	writer->lanes[sleep->lane].join = kept_period__joins(sleep) ? sleep : NULL;
	if (sleep->purpose == PURPOSE_LOCK) {
		end_lock_wait(writer, sleep);
	} else if (sleep->enabler != NO_PERIOD) {
		if (sleep->purpose == PURPOSE_BARRIER)
			await_arrivals(writer, sleep);
		add_dependency(writer, enabling_of(writer, sleep), start_of(sleep),
			       cause_of(writer, sleep));
	}
}

/* Whether the thread timed out of its sleep @before, and at once went back to sleep. */
static bool tries_again(const struct window *window, const struct kept_period *sleep,
			const struct kept_period *before)
{
	const struct kept_period *period = sleep;
	double awake_ns = 0;

	while ((period = window__previous(window, period)) && period->state != ACTOR_ASLEEP)
		awake_ns += kept_period__is_on_cpu(period) ? kept_period__ns(period) : 0;
	return before && period == before && awake_ns < LONGEST_RETRY_NS;
}

static void begin_sleep(struct graph_writer *writer, const struct kept_period *sleep)
{
	if (sleep->purpose != PURPOSE_LOCK && sleep->purpose != PURPOSE_BARRIER)
		return;

	struct graph_object *object = object_states__at(&writer->objects, sleep->object);

	if (sleep->purpose == PURPOSE_BARRIER)
		vector__push(&object->arrivals, sleep);
	else if (!object->sleepers++ && !tries_again(writer->window, sleep, object->leaver))
		object->awaited_since = sleep->start;
}

static void await_children(struct graph_writer *writer, const struct kept_period *run)
{
	struct graph_lane *parent = &writer->lanes[run->lane];
	size_t later = 0;

	vector__for_each(last, &parent->ended_children) {
		if ((*last)->end > run->start)
			parent->ended_children.items[later++] = *last;
		else
			add_dependency(writer, (struct point){ *last, (*last)->end }, start_of(run),
				       NO_OBJECT);
	}
	parent->ended_children.count = later;
	parent->join = NULL;
}

static void note_exit(struct graph_writer *writer, const struct kept_period *last)
{
	u32 parent =
		execution__task(writer->execution, window__actor(writer->window, last))->parent;
	const u32 *lane = lane_numbers__find(&writer->window->lanes_by_actor, parent);

	if (lane && *lane != last->lane)
		vector__push(&writer->lanes[*lane].ended_children, last);
}

static void mark_period(struct graph_writer *writer, const struct kept_period *period)
{
	const struct window *window = writer->window;
	const struct window_lane *lane = &window->lanes.items[period->lane];
	const struct kept_period *previous = window__previous(window, period);

	if (previous && previous->state == ACTOR_ASLEEP)
		end_sleep(writer, previous);
	else if (period->state == ACTOR_RUNNABLE && period->enabler != NO_PERIOD)
		add_dependency(writer, enabling_of(writer, period), start_of(period), NO_OBJECT);
	if (period->state == ACTOR_ASLEEP)
		begin_sleep(writer, period);
	else if (kept_period__is_on_cpu(period) && writer->lanes[period->lane].join)
		await_children(writer, period);
	if (lane->ends_in_exit && lane->last == window__position(window, period))
		note_exit(writer, period);
}

static void add_step(struct graph_writer *writer, u32 lane, struct step step)
{
	struct step_graph *graph = &writer->graph;
	u32 *last = &writer->lanes[lane].last_step;
	struct step *before = *last == NO_STEP ? NULL : &graph->steps.items[*last];

	if (step.kind <= DO_DELAY && step.ns <= 0)
		return;
	if (step.kind <= DO_DELAY && before && before->kind == step.kind &&
	    before->object == step.object && before->ns < LONGEST_STEP_NS) {
		before->ns += step.ns;
		before->spare_ns += step.spare_ns;
		return;
	}
	*(before ? &before->next : &graph->threads.items[lane].first) = *last =
		(u32)graph->steps.count;
	step.next = NO_STEP;
	vector__push(&graph->steps, step);
}

static void add_work(struct graph_writer *writer, const struct kept_period *period, u64 ns)
{
	float spare_share = period->state == ACTOR_WORKING ? period->spare_share : 0;

	writer->graph.threads.items[period->lane].work_ns += (double)ns;
	add_step(writer, period->lane,
		 (struct step){ DO_WORK, .ns = (float)ns, .spare_ns = (float)ns * spare_share });
}

/* Returns the part of a period off the CPU that more CPUs would not shorten. */
static struct step delay_of(const struct graph_writer *writer, const struct kept_period *period)
{
	const struct window *window = writer->window;
	const struct kept_period *previous = window__previous(window, period);
	float ns = (float)kept_period__ns(period), uncrowded_ns = ns * (1 - period->crowded_share);

	if (period->state == ACTOR_RUNNABLE) {
		float usual_ns = MIN(uncrowded_ns, (float)LONGEST_WAKE_UP_NS);

		return (struct step){ DO_DELAY,
				      .object = !previous && period->enabler != NO_PERIOD
							? THREAD_START_OBJECT
							: writer->lanes[period->lane].last_cause,
				      .ns = usual_ns + (uncrowded_ns - usual_ns) *
							       writer->own_queueing_share };
	}
	if (window->lanes.items[period->lane].last == window__position(window, period))
		ns = 0; /* Nothing follows it. */
	else if (period->purpose == PURPOSE_LOCK && !waits_for_holder(writer, period))
		ns = was_crowded(period) ? 0 : uncrowded_ns;
	else if (period->enabler != NO_PERIOD)
		ns = (float)(period->end -
			     MAX(window__enabled_time(window, period), period->start));
	return (struct step){ DO_DELAY, .object = writer->lanes[period->lane].last_cause,
			      .ns = ns };
}

/* With threads left out, a join or the sleep of an idle helper may well be for their work. */
static u32 cause_of_delay(const struct graph_writer *writer, const struct kept_period *sleep)
{
	const struct sample_filter *filter = writer->execution->filter;
	bool lacks_threads = filter->comms || filter->pids.count || filter->tids.count;

	if (lacks_threads &&
	    (kept_period__joins(sleep) ||
	     !execution__works(writer->execution, window__actor(writer->window, sleep))))
		return NO_OBJECT;
	return sleep->type == LOCK_JOIN ? THREAD_START_OBJECT : cause_of(writer, sleep);
}

/* Writes the steps of @period, among which are the first of @marks. Returns how many those are. */
static size_t write_period(struct graph_writer *writer, const struct kept_period *period,
			   const struct mark *marks, size_t count)
{
	bool is_work = kept_period__is_on_cpu(period);
	u64 time = period->start;
	size_t used = 0;

	if (period->previous == NO_PERIOD &&
	    (period->state != ACTOR_RUNNABLE || period->enabler == NO_PERIOD))
		add_step(writer, period->lane,
			 (struct step){ DO_DELAY, .ns = (float)(time - writer->window->start) });
	if (period->state == ACTOR_ASLEEP)
		writer->lanes[period->lane].last_cause = cause_of_delay(writer, period);
	for (;; used++) {
		bool has_mark = used < count &&
				marks[used].period == window__position(writer->window, period);
		u64 until = has_mark ? marks[used].time : period->end;

		if (is_work)
			add_work(writer, period, until - time);
		else if (time == period->start && until > time)
			add_step(writer, period->lane, delay_of(writer, period));
		time = until;
		if (!has_mark)
			return used;
		add_step(writer, period->lane, marks[used].step);
	}
}

static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return ORDER_BY(COMPARE(a->period, b->period), COMPARE(a->time, b->time),
			COMPARE(a->order, b->order));
}

struct step_graph step_graph__of(const struct window *window, const struct windows *windows,
				 const struct cpu_demand *demand)
{
	GUARD(graph_writer__exit)
	struct graph_writer writer = { windows->execution, window, demand->own_queueing_share,
				       .graph.object_count = windows__object_count(windows),
				       .lanes = xcalloc(window->lanes.count + 1,
							sizeof(*writer.lanes)) };
	size_t written = 0;

	vector__reserve(&writer.graph.threads, window->lanes.count + 1);
	for (u32 i = 0; i < window->lanes.count; i++) {
		const struct window_lane *lane = &window->lanes.items[i];

		writer.lanes[i].last_step = NO_STEP;
		vector__push(&writer.graph.threads,
			     (struct graph_thread){
				     lane->actor, NO_STEP,
				     .works = execution__works(windows->execution, lane->actor),
				     .ends_in_exit = lane->ends_in_exit });
	}
	vector__for_each(period, &window->periods) {
		if (period->state == ACTOR_ASLEEP && period->purpose == PURPOSE_LOCK)
			++*waits_by_lane__at(
				&writer.lock_waits,
				(struct lane_and_object){ period->lane, period->object });
	}
	vector__for_each(period, &window->periods)
		mark_period(&writer, period);
	vector__sort(&writer.marks, compare_marks);
	vector__reserve(&writer.marks, 1);
	vector__for_each(period, &window->periods)
		written += write_period(&writer, period, writer.marks.items + written,
					writer.marks.count - written);
	return writer.graph;
}
