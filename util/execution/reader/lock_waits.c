// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/lock_waits.h"

#include "execution/thresholds.h"

struct lock_waiter {
	u64 owner_seen; /* when the owner of a lock that it waited for was last read */

	/* Its last wait, which its next sleep may go on with. */
	struct open_wait last;
	bool has_last;
	bool was_released; /* A release ended that wait's last sleep, or averted it. */
	bool may_be_killed;
};

DEFINE_MAP(ns_by_actor, u32, u64);

void lock_waits__init(struct lock_waits *waits, struct execution *execution)
{
	*waits = (struct lock_waits){
		execution,
		.queues.execution = execution,
		.owners.execution = execution,
		.waiters = xcalloc(execution->actor_count, sizeof(*waits->waiters)),
	};
}

void lock_waits__exit(struct lock_waits *waits)
{
	for (size_t i = 0; waits->waiters && i < waits->execution->actor_count; i++) {
		if (waits->waiters[i].has_last)
			vector__exit(&waits->waiters[i].last.wait.charges);
	}
	free(waits->waiters);
	lock_owners__exit(&waits->owners);
	lock_queues__exit(&waits->queues);
}

static void emit_last(struct lock_waits *waits, struct lock_waiter *waiter,
		      enum wait_outcome outcome)
{
	if (waiter->has_last)
		lock_queues__emit(&waits->queues, &waiter->last, outcome);
	waiter->has_last = false;
}

/* This is the one rule by which several sleeps make one wait. */
static bool goes_on_waiting(const struct lock_waiter *waiter, const struct sleep *sleep,
			    const struct wait_place *place)
{
	u64 gap_ns = sleep->start - waiter->last.wait.until;

	if (!waiter->has_last || !lock_id__equal(waiter->last.wait.key.lock, place->lock))
		return false;
	if (!waiter->was_released && gap_ns < LONGEST_RETRY_NS)
		return true;
	return sleep->follows_last && place->type == LOCK_USER_MUTEX &&
	       gap_ns < (sleep->call.value == MUTEX_CONTENDED ? LONGEST_PREEMPTED_RETRY_NS
							      : LONGEST_MUTEX_RETRY_NS);
}

void lock_waits__begin(struct lock_waits *waits, const struct sleep *sleep,
		       const struct wait_place *place, u64 time)
{
	struct lock_waiter *waiter = &waits->waiters[sleep->task->thread];
	const struct task **owner = owner_by_lock__find(&waits->owners.by_lock, place->lock);
	struct open_wait open = {
		.wait = { { place->lock, NULL, sleep->stack, sleep->task->id, place->type },
			  sleep->start,
			  .until = sleep->start },
		.actor = sleep->task->thread,
		.is_left_out = true, /* until it has really slept */
	};

	/* A thread that waits for a lock no longer owns it. */
	if (owner && *owner && (*owner)->thread == sleep->task->thread)
		*owner = NULL;
	if (goes_on_waiting(waiter, sleep, place)) {
		open = waiter->last;
		waiter->has_last = false;
	}
	emit_last(waits, waiter, WAIT_FINISHED);
	waits->cut_stacks += sleep->is_stack_cut &&
			     sites__of(&waits->execution->sites, sleep->stack, true)->is_in_library;
	lock_queues__put(&waits->queues, &open, time);
}

/* A releaser can't have held the lock before its own last wait ended, whoever has run since. */
void lock_waits__release(struct lock_waits *waits, const struct wait_place *place,
			 const struct waker *waker, u64 time)
{
	u32 actor = execution__task(waits->execution, waker->task)->thread;
	const struct lock_waiter *releaser = &waits->waiters[actor];

	if (releaser->has_last && lock_id__equal(releaser->last.wait.key.lock, place->lock))
		lock_queues__hand_over(&waits->queues, place->lock, actor,
				       releaser->last.wait.until);
	lock_queues__release(&waits->queues, place->lock, actor,
			     (struct holder){ waker->stack, waker->task, BLAME_HOLDER }, time);
}

static const struct task *owner_of(const struct lock_waits *waits, struct lock_id lock)
{
	const struct task *const *owner = owner_by_lock__find(&waits->owners.by_lock, lock);

	return owner ? *owner : NULL;
}

/* Without wakers, the last owner that was seen is taken to have released the lock at @time. */
static void release_by_owner(struct lock_waits *waits, struct lock_id lock,
			     const struct task *waiter, u64 time)
{
	const struct task *owner = owner_of(waits, lock);
	const struct open_wait *open = lock_queues__find(&waits->queues, lock, waiter->thread);

	if (!owner || !open || owner->thread == waiter->thread)
		return;

	const struct stack *stack = lock_owners__find_stack(
		&waits->owners, owner, lock_queues__charged_until(&waits->queues, open), time);

	lock_queues__release(&waits->queues, lock, owner->thread,
			     stack ? (struct holder){ stack, owner->id, BLAME_HOLDER }
				   : (struct holder){ .blame = BLAME_UNKNOWN },
			     time);
}

/* Returns the thread with the largest part of the wait's charges, or NULL if none has any. */
static const struct task *chief_holder_of(const struct wait *wait,
					  const struct execution *execution)
{
	GUARD(ns_by_actor__exit) struct ns_by_actor sums = { 0 };
	const struct task *chief = NULL;
	u64 most_ns = 0;

	vector__for_each(charge, &wait->charges) {
		const struct task *task = execution__task(execution, charge->holder.task);

		if (charge->holder.blame != BLAME_HOLDER || !charge->holder.task)
			continue;

		/* Most waits have one holder, and need no sums. */
		u64 ns = wait->charges.count == 1
				 ? charge->ns
				 : (*ns_by_actor__at(&sums, task->thread) += charge->ns);

		chief = ns > most_ns ? task : chief;
		most_ns = MAX(most_ns, ns);
	}
	return chief;
}

static const struct task *holder_of(const struct lock_waits *waits, const struct wait *wait)
{
	return chief_holder_of(wait, waits->execution) ?: owner_of(waits, wait->key.lock);
}

const struct task *lock_waits__wake(struct lock_waits *waits, const struct sleep *sleep,
				    const struct wait_place *place)
{
	struct open_wait *open =
		lock_queues__find(&waits->queues, place->lock, sleep->task->thread);

	if (!open)
		return NULL;
	if (waits->execution->is_polled)
		release_by_owner(waits, place->lock, sleep->task, sleep->woken);
	else if (sleep->waker.kind == WAKER_THREAD)
		lock_waits__release(waits, place, &sleep->waker, sleep->woken);
	lock_queues__wake(&waits->queues, open, sleep->woken);
	open->saw_release |= sleep->waker.kind == WAKER_THREAD;
	return holder_of(waits, &open->wait);
}

const struct task *lock_waits__end(struct lock_waits *waits, const struct sleep *sleep,
				   const struct wait_place *place, u64 time, enum sleep_end end)
{
	const struct execution *execution = waits->execution;
	u32 actor = sleep->task->thread;
	struct lock_waiter *waiter = &waits->waiters[actor];

	if (end == SLEEP_FINISHED && !sleep->woken)
		release_by_owner(waits, place->lock, sleep->task, time);
	if (!lock_queues__take(&waits->queues, place->lock, actor, time, &waiter->last))
		return NULL;

	const struct task *holder = sleep->woken ? NULL : holder_of(waits, &waiter->last.wait);

	waiter->has_last = true;
	waiter->last.is_left_out &= end == SLEEP_AVERTED;
	waiter->was_released = sleep->waker.kind == WAKER_THREAD || end == SLEEP_AVERTED;
	waiter->may_be_killed = sleep->waker.kind == WAKER_SIGNAL ||
				(sleep->waker.kind == WAKER_UNSEEN && !execution->is_polled &&
				 time - sleep->start >= SHORTEST_HANG_NS);
	if (waiter->was_released)
		lock_queues__hand_over(&waits->queues, place->lock, actor, time);
	if (end == SLEEP_BROKEN || (end == SLEEP_UNFINISHED && !sleep->woken))
		emit_last(waits, waiter, end == SLEEP_BROKEN ? WAIT_BROKEN : WAIT_UNFINISHED);
	return holder;
}

void lock_waits__see_state(struct lock_waits *waits, const struct sleep *sleep,
			   const struct wait_place *place, const struct lock_event *state, u64 time)
{
	struct execution *execution = waits->execution;
	const struct machine *machine = execution->session->machine;
	struct lock_waiter *waiter = &waits->waiters[sleep->task->thread];
	struct open_wait *open =
		lock_queues__find(&waits->queues, place->lock, sleep->task->thread);

	if (!open || !state->address || state->address != sleep->call.address ||
	    place->lock.space == SPACE_NONE)
		return;

	const struct lock_memory memory = { state->words,
					    (state->address - place->lock.address) % LARGEST_LOCK,
					    place->type };
	u32 tid = primitive__owner(sites__of(&execution->sites, sleep->stack, true)->primitive,
				   memory, machine);

	open->wait.owner_tid = tid;
	if (!execution->is_polled || !tid)
		return;

	const struct task *owner = machine__task_at(machine, tid, time);

	/* What the first look at a wait finds is taken to have been so from its start. */
	if (open->wait.since < waiter->owner_seen && owner != owner_of(waits, place->lock))
		release_by_owner(waits, place->lock, sleep->task, time);
	waiter->owner_seen = time;
	*owner_by_lock__at(&waits->owners.by_lock, place->lock) = owner;
}

/* A thread that is killed comes out of its wait as if for a signal. */
void lock_waits__see_exit(struct lock_waits *waits, const struct task *task, u64 time)
{
	struct lock_waiter *waiter = &waits->waiters[task->thread];
	bool was_killed =
		waiter->may_be_killed && time - waiter->last.wait.until < LONGEST_DEATH_NS;

	emit_last(waits, waiter, was_killed ? WAIT_UNFINISHED : WAIT_FINISHED);
}

void lock_waits__finish(struct lock_waits *waits)
{
	for (size_t i = 0; i < waits->execution->actor_count; i++)
		emit_last(waits, &waits->waiters[i], WAIT_FINISHED);
}
