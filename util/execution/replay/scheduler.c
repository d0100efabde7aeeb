// SPDX-License-Identifier: GPL-2.0-only
/*
 * All running threads advance at the same rate, so one *progress* clock serves them all. A burst of
 * work ends when that clock has moved on by its length, whoever comes and goes meanwhile.
 */
#include "execution/replay/scheduler.h"

#include <math.h>

/* Threads are numbered from 1 here, so that 0 is none. */
#define SIGNAL_GIVEN UINT32_MAX

struct deadline {
	double time;
	u32 thread;
};

typedef VECTOR(struct deadline) deadline_heap;

struct running_thread {
	u32 step;	   /* the position of its next one */
	u32 locks;	   /* It holds so many. */
	u32 next_in_queue; /* for a lock */
	double cpus;	   /* Its present burst could use so many. */
	double divided_ns; /* This part of its present step of work is still to come. */
};

struct replayed_lock {
	u32 holders;
	u32 first, last; /* of its queue */
};

DEFINE_MAP(replayed_locks, u32, struct replayed_lock);

struct scheduler {
	const struct step_graph *graph;
	const struct scenario *scenario;
	struct thread_outcome *outcomes;

	struct running_thread *threads;
	u32 *signals; /* Each has the thread that waits for it, or SIGNAL_GIVEN. */
	struct replayed_locks locks;
	VECTOR(u32) ready;
	deadline_heap bursts, delays; /* by the progress, and by the time */
	double now, progress, wanted_cpus;
};

static void scheduler__exit(struct scheduler *scheduler)
{
	free(scheduler->threads);
	free(scheduler->signals);
	replayed_locks__exit(&scheduler->locks);
	vector__exit(&scheduler->ready);
	vector__exit(&scheduler->bursts);
	vector__exit(&scheduler->delays);
}

static void deadline_heap__push(deadline_heap *heap, struct deadline deadline)
{
	size_t at = heap->count;

	vector__push(heap, deadline);
	for (; at && deadline.time < heap->items[(at - 1) / 2].time; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = deadline;
}

static struct deadline deadline_heap__pop(deadline_heap *heap)
{
	struct deadline *items = heap->items, first = items[0], last = items[--heap->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && items[child + 1].time < items[child].time;
		if (items[child].time >= last.time)
			break;
		items[at] = items[child];
	}
	items[at] = last;
	return first;
}

static void start_burst(struct scheduler *scheduler, u32 number, double ns, double cpus)
{
	scheduler->threads[number].cpus = cpus;
	scheduler->wanted_cpus += cpus;
	deadline_heap__push(&scheduler->bursts,
			    (struct deadline){ scheduler->progress + ns / cpus, number });
}

static void start_work(struct scheduler *scheduler, u32 number, const struct step *step)
{
	const struct work_change *change =
		&scheduler->scenario->changes[scheduler->graph->threads.items[number - 1].actor];
	struct running_thread *thread = &scheduler->threads[number];
	double ns = step->ns * (1 - change->removed);
	double divided_ns =
		(thread->locks ? 0 : ns * change->divided) + step->spare_ns * change->spare_divided;

	thread->divided_ns = MIN(divided_ns, ns);
	start_burst(scheduler, number, ns - thread->divided_ns, 1);
}

static void grant(struct scheduler *scheduler, struct replayed_lock *lock)
{
	u32 number = lock->first;

	lock->first = scheduler->threads[number].next_in_queue;
	lock->holders++;
	vector__push(&scheduler->ready, number);
}

/* Returns whether the thread got the lock at once. */
static bool take(struct scheduler *scheduler, u32 number, struct replayed_lock *lock)
{
	scheduler->threads[number].locks++;
	if (!lock->holders) {
		lock->holders++;
		return true;
	}
	scheduler->threads[number].next_in_queue = 0;
	*(lock->first ? &scheduler->threads[lock->last].next_in_queue : &lock->first) = number;
	lock->last = number;
	return false;
}

static void release(struct scheduler *scheduler, u32 number, struct replayed_lock *lock)
{
	scheduler->threads[number].locks--;
	if (!--lock->holders && lock->first)
		grant(scheduler, lock);
}

/* Returns whether the thread can go on to its next step at once. */
static bool begin_step(struct scheduler *scheduler, u32 number, const struct step *step)
{
	u32 *signals = scheduler->signals;

	if (scheduler->scenario->is_removed[step->object]) {
		scheduler->outcomes[number - 1].avoided_waits += step->kind <= DO_AWAIT;
		return true;
	}
	switch (step->kind) {
	case DO_WORK:
		start_work(scheduler, number, step);
		return false;
	case DO_DELAY:
		deadline_heap__push(&scheduler->delays,
				    (struct deadline){ scheduler->now + step->ns, number });
		return false;
	case DO_AWAIT:
		if (signals[step->signal] == SIGNAL_GIVEN)
			return true;
		signals[step->signal] = number;
		return false;
	case DO_SIGNAL:
		if (signals[step->signal])
			vector__push(&scheduler->ready, signals[step->signal]);
		signals[step->signal] = SIGNAL_GIVEN;
		return true;
	case DO_TAKE:
		return take(scheduler, number, replayed_locks__at(&scheduler->locks, step->object));
	case DO_ENTER:
	case DO_LEAVE:
		scheduler->threads[number].locks += step->kind == DO_ENTER ? 1 : -1;
		return true;
	default:
		release(scheduler, number, replayed_locks__at(&scheduler->locks, step->object));
		return true;
	}
}

static void resume(struct scheduler *scheduler, u32 number)
{
	struct running_thread *thread = &scheduler->threads[number];

	scheduler->outcomes[number - 1].end_ns = scheduler->now;
	if (thread->divided_ns > 0) {
		start_burst(scheduler, number, thread->divided_ns, scheduler->scenario->width);
		thread->divided_ns = 0;
		return;
	}
	for (bool goes_on = true; goes_on && thread->step != NO_STEP;) {
		const struct step *step = &scheduler->graph->steps.items[thread->step];

		thread->step = step->next;
		goes_on = begin_step(scheduler, number, step);
	}
}

/* Moves the time on to the end of the next burst or delay, and returns its thread. */
static u32 advance(struct scheduler *scheduler)
{
	const deadline_heap *bursts = &scheduler->bursts, *delays = &scheduler->delays;
	double rate =
		bursts->count ? MIN(scheduler->scenario->cpus / scheduler->wanted_cpus, 1) : 0;
	double to_burst =
		bursts->count ? (bursts->items->time - scheduler->progress) / rate : INFINITY;
	bool ends_delay = delays->count && delays->items->time - scheduler->now <= to_burst;
	double ns = ends_delay ? delays->items->time - scheduler->now : to_burst;
	u32 number =
		deadline_heap__pop(ends_delay ? &scheduler->delays : &scheduler->bursts).thread;

	scheduler->now += MAX(ns, 0);
	scheduler->progress += MAX(ns, 0) * rate;
	scheduler->wanted_cpus -= ends_delay ? 0 : scheduler->threads[number].cpus;
	return number;
}

/*
 * Locks that are taken in another order than recorded may deadlock. Then one gets a second holder.
 */
static bool break_deadlock(struct scheduler *scheduler)
{
	map__for_each(lock, &scheduler->locks) {
		if (lock->value.first) {
			grant(scheduler, &lock->value);
			return true;
		}
	}
	return false;
}

void step_graph__run(const struct step_graph *graph, const struct scenario *scenario,
		     struct thread_outcome *outcomes)
{
	GUARD(scheduler__exit)
	struct scheduler scheduler = {
		graph, scenario, outcomes,
		xcalloc(graph->threads.count + 1, sizeof(*scheduler.threads)),
		.signals = xcalloc(graph->signal_count + 1, sizeof(*scheduler.signals))
	};

	for (u32 number = (u32)graph->threads.count; number; number--) {
		outcomes[number - 1] = (struct thread_outcome){ 0 };
		scheduler.threads[number].step = graph->threads.items[number - 1].first;
		vector__push(&scheduler.ready, number);
	}
	do {
		while (scheduler.ready.count || scheduler.bursts.count || scheduler.delays.count)
			resume(&scheduler, scheduler.ready.count
						   ? scheduler.ready.items[--scheduler.ready.count]
						   : advance(&scheduler));
	} while (break_deadlock(&scheduler));
}
