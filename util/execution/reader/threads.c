// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/threads.h"

#include "execution/stream.h"

static const struct lock_id nothing_known = { 0, SPACE_NONE };

static void enter(struct thread_follower *follower, struct period next)
{
	if (follower->execution->stream)
		period_stream__enter(follower->execution->stream, &next);
}

/* Returns the period of a thread that is asleep and has not been woken, or NULL. */
static struct period *asleep_period_of(const struct thread_follower *follower,
				       const struct sleep *sleep)
{
	struct period_stream *stream = follower->execution->stream;
	struct period *present = stream ? period_stream__present(stream, sleep->task) : NULL;

	return present && present->state == ACTOR_ASLEEP ? present : NULL;
}

static struct open_wait *kernel_wait_of(const struct thread_follower *follower,
					const struct sleep *sleep)
{
	return lock_queues__find(&follower->kernel->queues,
				 (struct lock_id){ sleep->kernel_lock, follower->kernel->space },
				 sleep->task->thread);
}

/* Returns NULL if the sleep was not seen, or if the kernel's own events count it. */
static const struct wait_place *place_of(const struct thread_follower *follower,
					 const struct sleep *sleep)
{
	if (!sleep->is_seen || sleep__is_for_kernel_lock(sleep))
		return NULL;
	return wait_places__find(&follower->survey->graph.places, sleep__place(sleep));
}

static bool is_lock(const struct wait_place *place)
{
	return place && !lock_type__is_idle(place->type);
}

static void describe(struct period *period, const struct stack *stack,
		     const struct wait_place *place, enum provenance provenance)
{
	period->stack = stack;
	period->object = place->lock;
	period->type = place->type;
	period->purpose = place->purpose;
	period->ends_by_broadcast = wait_place__has_broadcasts(place);
	period->provenance = provenance;
}

static void describe_kernel_sleep(const struct thread_follower *follower, struct period *period,
				  const struct sleep *sleep)
{
	const struct open_wait *open = kernel_wait_of(follower, sleep);
	const struct wait_place place = {
		.type = open ? open->wait.key.type : LOCK_UNKNOWN,
		.lock = { sleep->kernel_lock, follower->kernel->space },
		.purpose = PURPOSE_LOCK,
	};

	describe(period, sleep->stack, &place, PROVENANCE_OBSERVED);
}

static void see_change(void *context, const struct task *task, enum thread_state state, u64 time)
{
	static const enum actor_state states[THREAD_STATES] = {
		[THREAD_RUNNING] = ACTOR_WORKING,
		[THREAD_PREEMPTED] = ACTOR_RUNNABLE,
		[THREAD_ASLEEP] = ACTOR_ASLEEP,
	};
	struct thread_follower *follower = context;
	struct period next = { time, .task = task, .state = states[state] };

	if (state == THREAD_ASLEEP) {
		const struct sleep *sleep = sleep_source__sleep_of(&follower->source, task);

		describe(&next, NULL,
			 &(struct wait_place){ .type = LOCK_NOT_SAMPLED, .lock = nothing_known },
			 PROVENANCE_UNKNOWN);
		if (sleep->kernel_lock)
			describe_kernel_sleep(follower, &next, sleep);
	}
	if (state == THREAD_EXITED)
		lock_waits__see_exit(&follower->waits, task, time);
	enter(follower, next);
}

static void begin_sleep(void *context, const struct sleep *sleep, u64 time)
{
	struct thread_follower *follower = context;
	const struct wait_place *place = place_of(follower, sleep);
	struct period *period = asleep_period_of(follower, sleep);
	struct open_wait *in_kernel = sleep->kernel_lock ? kernel_wait_of(follower, sleep) : NULL;

	if (period && place)
		describe(period, sleep->stack, place, PROVENANCE_OBSERVED);
	else if (period)
		period->stack = sleep->stack;
	if (!is_lock(place))
		return;
	if (in_kernel)
		in_kernel->is_left_out = true;
	lock_waits__begin(&follower->waits, sleep, place, time);
}

static void see_release(void *context, const struct sleep *sleep, const struct waker *waker,
			u64 time)
{
	struct thread_follower *follower = context;
	const struct wait_place *place = place_of(follower, sleep);

	if (is_lock(place))
		lock_waits__release(&follower->waits, place, waker, time);
}

/* In the kernel, a thread may sleep again within one wait, so it stays in the queue. */
static void release_kernel_lock(struct thread_follower *follower, const struct sleep *sleep)
{
	const struct open_wait *open = kernel_wait_of(follower, sleep);
	const struct waker *waker = &sleep->waker;

	if (open && waker->kind == WAKER_THREAD)
		lock_queues__release(&follower->kernel->queues, open->wait.key.lock,
				     execution__task(follower->execution, waker->task)->thread,
				     (struct holder){ waker->stack, waker->task, BLAME_HOLDER },
				     sleep->woken);
}

/* If the wake-up overtook the sleep, the wait for a CPU is all that is left to describe it. */
static void wake_at(struct thread_follower *follower, const struct period *asleep, u64 time,
		    enum provenance provenance)
{
	struct period next =
		time > asleep->start ? (struct period){ .task = asleep->task } : *asleep;

	next.start = time;
	next.state = ACTOR_RUNNABLE;
	next.provenance = provenance;
	next.is_continued = false;
	enter(follower, next);
}

static u32 id_of(const struct task *task)
{
	return task ? task->id : 0;
}

/* A wake-up is sent for the woken thread too, and then its task may be another program's. */
static u32 recorded_waker_of(const struct execution *execution, const struct sleep *sleep)
{
	const struct task *waker = execution__task(execution, sleep->wake_up.task);

	return execution->actors[waker->thread].switches ? waker->id : 0;
}

/* A sleep without a stack stays open until its end, since its length chooses its stand-in. */
static void wake_sleeper(void *context, const struct sleep *sleep)
{
	struct thread_follower *follower = context;
	const struct wait_place *place = place_of(follower, sleep);
	struct period *period = asleep_period_of(follower, sleep);
	const struct task *peer = sleep->waker.kind == WAKER_THREAD
					  ? execution__task(follower->execution, sleep->waker.task)
					  : NULL;

	if (is_lock(place))
		peer = lock_waits__wake(&follower->waits, sleep, place);
	else if (sleep__is_for_kernel_lock(sleep))
		release_kernel_lock(follower, sleep);
	if (!period)
		return;
	period->peer = id_of(peer);
	period->waker = recorded_waker_of(follower->execution, sleep);
	period->wake_context = (u8)sleep->wake_up.context;
	if (period->provenance == PROVENANCE_OBSERVED)
		wake_at(follower, period, sleep->woken, PROVENANCE_OBSERVED);
}

static void charge_until(struct wait *wait, struct holder holder, u64 until)
{
	if (until > wait->until)
		vector__push(&wait->charges, (struct charge){ holder, until - wait->until });
	wait->until = MAX(until, wait->until);
}

/* A wait for no lock is its waker's alone. An estimated wait for a lock has no known holder. */
static void emit_whole_wait(struct execution *execution, struct wait wait,
			    const struct waker *waker, u64 woken, u64 time)
{
	struct holder rest = { .blame = BLAME_UNKNOWN };

	wait.until = wait.since;
	if (wait.key.type == LOCK_TIMER && waker->kind == WAKER_UNSEEN) {
		rest.blame = BLAME_INTERRUPT;
	} else if (lock_type__is_idle(wait.key.type) && waker->kind != WAKER_UNSEEN) {
		charge_until(&wait,
			     waker->kind == WAKER_INTERRUPT || !waker->task
				     ? (struct holder){ .blame = BLAME_INTERRUPT }
				     : (struct holder){ waker->stack, waker->task, BLAME_HOLDER },
			     woken);
		rest.blame = BLAME_WAKING;
	}
	charge_until(&wait, rest, time);
	execution__emit_wait(execution, &wait, WAIT_FINISHED);
}

static struct wait wait_at(const struct sleep *sleep, const struct stack *stack,
			   const struct wait_place *place)
{
	return (struct wait){ { place->lock, NULL, stack, sleep->task->id, place->type },
			      .since = sleep->start };
}

/*
 * Describes @period as a stand-in for the sleep does, and returns that; or NULL if there is none.
 */
static const struct stand_in *borrow_description(struct thread_follower *follower,
						 const struct sleep *sleep, u64 time,
						 struct period *period)
{
	struct survey *survey = follower->survey;
	const struct stand_in *stand_in =
		sleep->is_refused ? NULL
				  : stand_ins__next(&survey->stand_ins, sleep->task->thread,
						    sleep->start, time - sleep->start);

	if (stand_in) {
		const struct wait_places_entry *place =
			&survey->graph.places.entries.items
				 [survey->graph.edges.entries.items[stand_in->edge].key.place];

		describe(period, place->key.stack, &place->value, PROVENANCE_ESTIMATED);
	}
	return stand_in;
}

static void estimate_open_sleep(void *context, struct period *piece)
{
	struct thread_follower *follower = context;
	const struct sleep *sleep = sleep_source__sleep_of(&follower->source, piece->task);

	if (sleep)
		borrow_description(follower, sleep, piece->end, piece);
}

static void end_unseen_sleep(struct thread_follower *follower, const struct sleep *sleep,
			     struct period *period, u64 time)
{
	const struct stand_in *stand_in = borrow_description(follower, sleep, time, period);
	const struct waker *waker = &sleep->waker;
	struct wait wait = { { period->object, NULL, period->stack, sleep->task->id, period->type },
			     sleep->start,
			     .is_estimated = stand_in };
	u64 woken = time;

	if (stand_in) {
		waker = &follower->survey->graph.edges.entries.items[stand_in->edge].key.waker;
		woken = MIN(sleep->start +
				    (u64)((double)(time - sleep->start) * stand_in->blocked_share),
			    time);
	}
	emit_whole_wait(follower->execution, wait, waker, sleep->woken ?: woken, time);
	wake_at(follower, period, sleep->woken ?: woken,
		sleep->woken ? PROVENANCE_OBSERVED : PROVENANCE_ESTIMATED);
}

static void end_sleep(void *context, const struct sleep *sleep, u64 time, enum sleep_end end)
{
	struct thread_follower *follower = context;
	struct execution *execution = follower->execution;
	const struct wait_place *place = place_of(follower, sleep);
	struct period *period = asleep_period_of(follower, sleep);

	execution->sleeps++;
	if (period)
		period->wake_context = (u8)sleep->wake_up.context;
	execution->sleeps_with_stack += sleep->is_seen;
	if (is_lock(place)) {
		const struct task *holder =
			lock_waits__end(&follower->waits, sleep, place, time, end);

		if (period)
			period->peer = id_of(holder);
	} else if (place && end != SLEEP_AVERTED) {
		emit_whole_wait(execution, wait_at(sleep, sleep->stack, place), &sleep->waker,
				sleep->woken ?: time, time);
	} else if (period && period->provenance == PROVENANCE_UNKNOWN) {
		end_unseen_sleep(follower, sleep, period, time);
	}
}

static void see_kernel_spin(void *context, const struct task *task, u64 time, u64 ns)
{
	struct execution *execution = ((struct thread_follower *)context)->execution;
	u64 from = MAX(time - MIN(ns, time), execution->start), until = MIN(time, execution->end);

	if (from < until && execution__counts(execution, task->id, from))
		execution->kernel_spin_ns += until - from;
}

void thread_follower__see_sample(struct thread_follower *follower, struct period sampled)
{
	struct period_stream *stream = follower->execution->stream;

	thread_states__assume(&follower->source.tracker.states, sampled.task, THREAD_RUNNING);
	if (period_stream__present(stream, sampled.task)->state != ACTOR_WORKING)
		return;
	period_stream__enter(stream, &sampled);
	period_stream__enter(stream, &(struct period){ sampled.end, .task = sampled.task,
						       .state = ACTOR_WORKING });
}

void thread_follower__step(struct thread_follower *follower, u64 time,
			   const struct lock_event *event)
{
	if (event->step != STEP_FUTEX_STATE) {
		sleep_source__step(&follower->source, time, event);
		return;
	}

	const struct sleep *sleep = sleep_source__sleep_of(
		&follower->source, execution__task(follower->execution, event->task));
	const struct wait_place *place = sleep ? place_of(follower, sleep) : NULL;

	if (is_lock(place))
		lock_waits__see_state(&follower->waits, sleep, place, event, time);
}

void thread_follower__subscribe(struct thread_follower *follower, struct scan *scan)
{
	struct execution *execution = follower->execution;
	const struct sleep_listener listener = { follower,	 see_change,   begin_sleep,
						 see_release,	 wake_sleeper, end_sleep,
						 see_kernel_spin };

	lock_waits__init(&follower->waits, execution);
	sleep_source__subscribe(&follower->source, execution, &listener, scan);
	if (!execution->has_states)
		return;
	execution->stream = period_stream__new(execution, estimate_open_sleep, follower);
	vector__for_each(first, &follower->survey->first_states)
		thread_states__assume(&follower->source.tracker.states, first->task, first->state);
}

void thread_follower__finish(struct thread_follower *follower)
{
	sleep_source__finish(&follower->source);
	lock_waits__finish(&follower->waits);
	if (follower->execution->stream)
		period_stream__finish(follower->execution->stream);
}

void thread_follower__exit(struct thread_follower *follower)
{
	lock_waits__exit(&follower->waits);
	sleep_source__exit(&follower->source);
}
