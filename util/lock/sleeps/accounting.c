// SPDX-License-Identifier: GPL-2.0-only
#include "lock/sleeps/accounting.h"

enum {
	LONGEST_RETRY_NS = 200000, /* between a timed wait's end and its next try */
	LONGEST_DEATH_NS = 100000000,
	SHORTEST_HANG_NS =
		100000000, /* of a wait that a process outside the recording may end by a kill */
};

struct accounted_thread {
	activity_log log;
	bool is_counted; /* in the budget */
	u32 holder_tid;
	u64 owner_seen; /* when the owner of a lock that it waited for was last read */

	/* A wait for a lock that ended without a release. The next sleep may go on with it. */
	struct wait interrupted;
	bool is_interrupted, was_signalled;
};

static struct accounted_thread *thread_of(const struct sleep_accounting *accounting,
					  const struct task *task)
{
	return &accounting->threads[task->thread];
}

/* Returns the part of the time from @from to @until that the filter lets pass. */
static u64 counted_time(const struct sleep_accounting *accounting, const struct task *task,
			u64 from, u64 until)
{
	const struct sample_filter *filter = accounting->totals->filter;

	if (!filter->passes_all && !sample_filter__passes_task(filter, task))
		return 0;
	from = MAX(from, filter->first_time);
	until = MIN(until, filter->last_time);
	return until > from ? until - from : 0;
}

void sleep_accounting__add_period(struct sleep_accounting *accounting, struct thread_period period)
{
	if (!accounting->history)
		return;

	const struct task *task = machine__task(accounting->totals->session->machine, period.task);
	u64 ns = counted_time(accounting, task, period.start, period.end);

	period.start = MAX(period.start, accounting->totals->filter->first_time);
	period.end = period.start + ns;
	if (ns)
		vector__push(&accounting->history->periods, period);
}

static void add_stuck(struct sleep_accounting *accounting, struct wait *wait, u32 holder_tid)
{
	if (wait_totals__add(accounting->totals, wait, WAIT_UNFINISHED) == WAIT_UNFINISHED)
		vector__last(&accounting->totals->stuck)->holder_tid = holder_tid;
}

static void close_interrupted(struct sleep_accounting *accounting, struct accounted_thread *thread)
{
	if (thread->is_interrupted)
		wait_totals__add(accounting->totals, &thread->interrupted, WAIT_FINISHED);
	thread->is_interrupted = false;
}

static void see_change(void *context, const struct thread_history *history, enum thread_state next,
		       u64 time)
{
	struct sleep_accounting *accounting = context;
	const struct task *task =
		machine__task(accounting->totals->session->machine, history->task);
	struct accounted_thread *thread = thread_of(accounting, task);
	u64 ns = history->state ? counted_time(accounting, task, history->since, time) : 0;

	accounting->budget->threads += ns && !thread->is_counted;
	thread->is_counted |= ns != 0;
	if (history->state == THREAD_RUNNING)
		accounting->budget->running_ns += ns;
	else if (history->state == THREAD_PREEMPTED)
		accounting->budget->runnable_ns += ns;
	activity_log__add(&thread->log, (struct activity_entry){ time, NULL, next });
	if (history->state == THREAD_RUNNING || history->state == THREAD_PREEMPTED)
		sleep_accounting__add_period(
			accounting, (struct thread_period){ history->since, time, task->id,
							    .kind = history->state == THREAD_RUNNING
									    ? PERIOD_RUNNING
									    : PERIOD_RUNNABLE });
	if (accounting->history && history->state == THREAD_RUNNING && history->cpu != ID_UNKNOWN)
		accounting->history->cpus |= 1ULL << history->cpu % 64;

	/* A thread that is killed comes out of its wait as if for a signal. */
	if (next == THREAD_EXITED && thread->is_interrupted && thread->was_signalled &&
	    time - thread->interrupted.until < LONGEST_DEATH_NS) {
		add_stuck(accounting, &thread->interrupted, thread->holder_tid);
		thread->is_interrupted = false;
	}
}

static const struct wait_place *place_of(const struct sleep_accounting *accounting,
					 const struct sleep *sleep)
{
	if (!sleep->stack || sleep__is_for_kernel_lock(sleep))
		return NULL;
	return wait_places__find(&accounting->graph->places, sleep__place(sleep));
}

static struct wait wait_of(const struct sleep *sleep, const struct stack *stack,
			   const struct wait_place *place)
{
	return (struct wait){
		.lock = place ? place->lock : (struct lock_id){ 0, SPACE_NONE },
		.stack = stack,
		.task = sleep->task->id,
		.actor = sleep->task->thread,
		.type = place ? place->type : LOCK_NOT_SAMPLED,
		.since = sleep->start,
		.until = sleep->start,
	};
}

static struct wait *kernel_wait_of(const struct sleep_accounting *accounting,
				   const struct sleep *sleep)
{
	return waits__find(&accounting->kernel->waits,
			   (struct lock_id){ sleep->kernel_lock, accounting->kernel->space },
			   sleep->task->thread);
}

static void begin_sleep(void *context, const struct sleep *sleep, u64 time)
{
	struct sleep_accounting *accounting = context;
	struct accounted_thread *thread = thread_of(accounting, sleep->task);
	const struct wait_place *place = place_of(accounting, sleep);

	vector__last(&thread->log)->stack = sleep->stack;
	if (!place || lock_type__is_idle(place->type))
		return;

	struct wait wait = wait_of(sleep, sleep->stack, place);
	struct wait *in_kernel = kernel_wait_of(accounting, sleep);
	const struct wait *last = &thread->interrupted;

	const struct task **owner = owner_by_lock__find(&accounting->owners.by_lock, wait.lock);

	/* Who waits for a lock no longer owns it. */
	if (owner && *owner && (*owner)->thread == sleep->task->thread)
		*owner = NULL;
	if (in_kernel)
		in_kernel->is_left_out = true;
	if (thread->is_interrupted && last->lock.space == wait.lock.space &&
	    last->lock.address == wait.lock.address &&
	    wait.since - last->until < LONGEST_RETRY_NS) {
		wait = *last;
		thread->is_interrupted = false;
	} else {
		close_interrupted(accounting, thread);
		thread->holder_tid = 0;
	}
	accounting->cut_stacks += sleep->is_stack_cut &&
				  sites__of(accounting->sites, sleep->stack, true)->is_in_library;
	waits__put(&accounting->waits, &wait, time);
}

static const struct task *owner_of(const struct sleep_accounting *accounting, struct lock_id lock)
{
	const struct task *const *owner = owner_by_lock__find(&accounting->owners.by_lock, lock);

	return owner ? *owner : NULL;
}

/* Without wakers, the last owner that was seen is taken to have released the lock at @time. */
static void release_by_owner(struct sleep_accounting *accounting, struct lock_id lock,
			     const struct task *waiter, u64 time)
{
	const struct task *owner = owner_of(accounting, lock);
	const struct wait *wait = waits__find(&accounting->waits, lock, waiter->thread);

	if (!owner || !wait || owner->thread == waiter->thread)
		return;

	const struct stack *stack = lock_owners__find_stack(
		&accounting->owners, &thread_of(accounting, owner)->log, wait->until, time);

	waits__release(&accounting->waits, lock, owner->thread,
		       stack ? (struct holder){ stack, owner->id, BLAME_HOLDER }
			     : (struct holder){ .blame = BLAME_UNKNOWN },
		       time);
}

/* Whoever wakes the waiter of a lock has just released it. */
static void wake_sleeper(void *context, const struct sleep *sleep)
{
	struct sleep_accounting *accounting = context;
	const struct machine *machine = accounting->totals->session->machine;
	const struct wait_place *place = place_of(accounting, sleep);
	struct waits *waits = place ? &accounting->waits : &accounting->kernel->waits;
	struct wait *wait = place ? waits__find(waits, place->lock, sleep->task->thread)
				  : kernel_wait_of(accounting, sleep);
	activity_log *log = &thread_of(accounting, sleep->task)->log;

	if (vector__last(log)->state == THREAD_ASLEEP)
		activity_log__add(log,
				  (struct activity_entry){ sleep->woken, NULL, THREAD_PREEMPTED });
	if (wait && place && accounting->graph->lacks_wakers) {
		release_by_owner(accounting, place->lock, sleep->task, sleep->woken);
		wait->is_woken = true;
	}
	if (!wait || sleep->waker.kind != WAKER_THREAD)
		return;
	waits__release(waits, wait->lock, machine__task(machine, sleep->waker.task)->thread,
		       (struct holder){ sleep->waker.stack, sleep->waker.task, BLAME_HOLDER },
		       sleep->woken);
	wait->is_woken = place != NULL; /* in the kernel, it may sleep again within one wait */
}

static void add_holder_activity(void *context, const struct wait *wait, struct holder holder,
				u64 time)
{
	struct sleep_accounting *accounting = context;
	struct wait_totals *totals = accounting->totals;
	const struct task *task = machine__task(totals->session->machine, holder.task);

	/* A spinlock's holder can only run, and far too briefly for samples to say where. */
	if (!lock_type__spins_in_kernel(wait->type) &&
	    wait_totals__counts(totals, wait->task, wait->since))
		activity_log__sum(&thread_of(accounting, task)->log, wait->until, time,
				  holder.stack,
				  activity_by_lock__at(&totals->activity, wait->lock));
}

static void end_lock_wait(struct sleep_accounting *accounting, const struct sleep *sleep,
			  struct lock_id lock, u64 time, bool is_finished)
{
	struct accounted_thread *thread = thread_of(accounting, sleep->task);
	struct wait wait;

	if (is_finished && !sleep->woken)
		release_by_owner(accounting, lock, sleep->task, time);
	if (!waits__take(&accounting->waits, lock, sleep->task->thread, time, &wait))
		return;

	bool may_be_killed =
		sleep->waker.kind == WAKER_SIGNAL ||
		(sleep->waker.kind == WAKER_UNSEEN && !accounting->graph->lacks_wakers &&
		 time - sleep->start >= SHORTEST_HANG_NS);

	if (!is_finished && !sleep->woken) {
		add_stuck(accounting, &wait, thread->holder_tid);
	} else if (sleep->waker.kind != WAKER_THREAD) {
		thread->interrupted = wait;
		thread->is_interrupted = true;
		thread->was_signalled = may_be_killed;
	} else {
		waits__hand_over(&accounting->waits, lock, sleep->task->thread, time);
		wait_totals__add(accounting->totals, &wait, WAIT_FINISHED);
	}
}

static void add_charge(struct wait *wait, struct holder holder, u64 until)
{
	if (until > wait->until)
		vector__push(&wait->charges, (struct charge){ holder, until - wait->until });
	wait->until = MAX(until, wait->until);
}

/* An idle wait is its waker's alone. An estimated wait for a lock shares the others' holders. */
static void add_whole_wait(struct sleep_accounting *accounting, struct wait wait,
			   const struct waker *waker, u64 woken, u64 time)
{
	struct holder holder = { .blame = BLAME_UNKNOWN };

	if (wait.type == LOCK_TIMER && waker->kind == WAKER_UNSEEN) {
		holder.blame = BLAME_INTERRUPT;
	} else if (lock_type__is_idle(wait.type) && waker->kind != WAKER_UNSEEN) {
		add_charge(&wait,
			   waker->kind == WAKER_INTERRUPT
				   ? (struct holder){ .blame = BLAME_INTERRUPT }
				   : (struct holder){ waker->stack, waker->task, BLAME_HOLDER },
			   woken);
		holder.blame = BLAME_WAKING;
	}
	add_charge(&wait, holder, time);
	wait_totals__add(accounting->totals, &wait, WAIT_FINISHED);
}

/* Returns the place that stands in for the sleep's, or NULL, and sets @woken if that is unknown. */
static const struct wait_places_entry *add_unseen_sleep(struct sleep_accounting *accounting,
							const struct sleep *sleep, u64 time,
							u64 *woken)
{
	const struct wake_graph *graph = accounting->graph;
	const struct sleep_example *example =
		sleep->is_refused ? NULL
				  : wake_graph__next_example(accounting->graph, sleep->task->thread,
							     time - sleep->start);

	if (!example) {
		accounting->budget->unknown_wait_ns +=
			counted_time(accounting, sleep->task, sleep->start, *woken);
		add_whole_wait(accounting, wait_of(sleep, NULL, NULL), &sleep->waker, *woken, time);
		return NULL;
	}

	const struct wake_edge *edge = &graph->edges.entries.items[example->edge].key;
	const struct wait_places_entry *place = &graph->places.entries.items[edge->place];
	u64 blocked_ns = (u64)((double)(time - sleep->start) * example->blocked_share);

	*woken = sleep->woken ?: MIN(sleep->start + blocked_ns, time);
	add_whole_wait(accounting, wait_of(sleep, place->key.stack, &place->value), &edge->waker,
		       *woken, time);
	return place;
}

static void add_sleep_periods(struct sleep_accounting *accounting, const struct sleep *sleep,
			      const struct wait_place *place, const struct stack *stack, u64 woken,
			      u64 time)
{
	const struct machine *machine = accounting->totals->session->machine;
	struct wait wait = wait_of(sleep, stack, place);
	struct thread_period period = { sleep->start,	 woken,
					sleep->task->id, PERIOD_WAITING,
					wait.type,	 wait.lock,
					stack,		 owner_of(accounting, wait.lock) };

	if (sleep__is_for_kernel_lock(sleep)) {
		period.type = LOCK_UNKNOWN;
		period.lock = (struct lock_id){ sleep->kernel_lock, accounting->kernel->space };
	}
	if (sleep->waker.kind == WAKER_THREAD)
		period.holder = machine__task(machine, sleep->waker.task);
	sleep_accounting__add_period(accounting, period);
	sleep_accounting__add_period(accounting, (struct thread_period){ woken, time, period.task,
									 .kind = PERIOD_RUNNABLE });
}

static void end_sleep(void *context, const struct sleep *sleep, u64 time, bool is_finished)
{
	struct sleep_accounting *accounting = context;
	struct time_budget *budget = accounting->budget;
	const struct wait_place *place = place_of(accounting, sleep);
	bool is_for_lock = sleep__is_for_kernel_lock(sleep);
	u64 woken = sleep->woken ?: time;
	const struct wait_places_entry *example = NULL;

	if (place && !lock_type__is_idle(place->type))
		end_lock_wait(accounting, sleep, place->lock, time, is_finished);
	else if (place)
		add_whole_wait(accounting, wait_of(sleep, sleep->stack, place), &sleep->waker,
			       woken, time);
	else if (!is_for_lock)
		example = add_unseen_sleep(accounting, sleep, time, &woken);
	if (example)
		place = &example->value;
	if (accounting->history)
		add_sleep_periods(accounting, sleep, place,
				  example ? example->key.stack : sleep->stack, woken, time);

	is_for_lock |= place && !lock_type__is_idle(place->type);
	*(is_for_lock ? &budget->lock_wait_ns : &budget->other_wait_ns) +=
		counted_time(accounting, sleep->task, sleep->start, woken);
	budget->runnable_ns += counted_time(accounting, sleep->task, woken, time);
	budget->sleeps++;
	budget->sleeps_with_stack += sleep->stack != NULL;
}

static void spin_in_kernel(void *context, const struct task *task, u64 time, u64 ns)
{
	struct sleep_accounting *accounting = context;

	accounting->budget->spinning_ns +=
		counted_time(accounting, task, time - MIN(ns, time), time);
}

void sleep_accounting__see_running(struct sleep_accounting *accounting, const struct task *task,
				   u64 time, const struct stack *stack)
{
	thread_states__assume(&accounting->tracker.states, task, THREAD_RUNNING);
	activity_log__add(&thread_of(accounting, task)->log,
			  (struct activity_entry){ time, stack, THREAD_RUNNING });
	if (accounting->history && wait_totals__counts(accounting->totals, task->id, time))
		vector__push(&accounting->history->samples,
			     (struct timer_stack){ time, stack, task });
}

static void read_owner(struct sleep_accounting *accounting, const struct lock_event *state,
		       u64 time)
{
	const struct machine *machine = accounting->totals->session->machine;
	const struct task *task = machine__task(machine, state->task);
	const struct sleep *sleep = sleep_tracker__sleep_of(&accounting->tracker, task);
	const struct wait_place *place = sleep ? place_of(accounting, sleep) : NULL;

	if (!place || !state->address || state->address != sleep->call.address ||
	    place->lock.space == SPACE_NONE)
		return;

	u32 tid = futex_state__owner(
		state->words, (u32)(state->address - place->lock.address) % 64, place->type,
		sites__of(accounting->sites, sleep->stack, true)->primitive, machine);

	thread_of(accounting, task)->holder_tid = tid;
	if (!accounting->graph->lacks_wakers || lock_type__is_idle(place->type) || !tid)
		return;

	const struct task *owner = machine__task_at(machine, tid, time);
	const struct wait *wait = waits__find(&accounting->waits, place->lock, task->thread);

	/* What the first look at a wait finds is taken to have been so from its start. */
	if (wait && wait->since < thread_of(accounting, task)->owner_seen &&
	    owner != owner_of(accounting, place->lock))
		release_by_owner(accounting, place->lock, task, time);
	thread_of(accounting, task)->owner_seen = time;
	*owner_by_lock__at(&accounting->owners.by_lock, place->lock) = owner;
}

void sleep_accounting__step(struct sleep_accounting *accounting, u64 time,
			    const struct lock_event *event)
{
	if (event->step == STEP_FUTEX_STATE)
		read_owner(accounting, event, time);
	else
		sleep_tracker__step(&accounting->tracker, time, event);
}

void sleep_accounting__subscribe(struct sleep_accounting *accounting, struct scan *scan)
{
	accounting->threads =
		xcalloc(machine__task_count(scan->session->machine), sizeof(*accounting->threads));
	accounting->waits.listener = accounting->kernel->waits.listener = add_holder_activity;
	accounting->waits.listener_context = accounting->kernel->waits.listener_context =
		accounting;
	accounting->tracker.sites = accounting->sites;
	accounting->tracker.listener = (struct sleep_listener){
		accounting, begin_sleep, wake_sleeper, end_sleep, spin_in_kernel, see_change,
	};
	sleep_tracker__subscribe(&accounting->tracker, scan);
}

void sleep_accounting__conclude(struct sleep_accounting *accounting)
{
	const struct session *session = accounting->totals->session;
	struct time_budget *budget = accounting->budget;

	for (size_t i = 0; i < machine__task_count(session->machine); i++)
		close_interrupted(accounting, &accounting->threads[i]);
	budget->spinning_ns = MIN(budget->spinning_ns, budget->running_ns);
	budget->running_ns -= budget->spinning_ns;
	accounting->totals->is_sampled = accounting->graph->lacks_wakers ||
					 budget->sleeps_with_stack * 100 < budget->sleeps * 99;
}

void sleep_accounting__exit(struct sleep_accounting *accounting)
{
	if (!accounting->threads)
		return;
	for (size_t i = 0; i < machine__task_count(accounting->totals->session->machine); i++) {
		vector__exit(&accounting->threads[i].log);
		if (accounting->threads[i].is_interrupted)
			vector__exit(&accounting->threads[i].interrupted.charges);
	}
	free(accounting->threads);
	lock_owners__exit(&accounting->owners);
	waits__exit(&accounting->waits);
	sleep_tracker__exit(&accounting->tracker);
}
