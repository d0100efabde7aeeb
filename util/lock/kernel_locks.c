// SPDX-License-Identifier: GPL-2.0-only
#include "lock/kernel_locks.h"

void kernel_locks__exit(struct kernel_locks *locks)
{
	waits__exit(&locks->waits);
	pauses__exit(&locks->pauses);
	time_by_actor__exit(&locks->last_ended);
	open_holds__exit(&locks->holds);
	whole_stacks__exit(&locks->whole_stacks);
}

#define ANY_ACTOR UINT64_MAX

static void remember_whole_stack(struct kernel_locks *locks, const struct lock_event *event)
{
	struct kernel_stack_key key = { event->stack, event->actor };

	if (!event->whole_stack || event->whole_stack->depth == event->whole_stack->kernel_depth)
		return;
	*whole_stacks__at(&locks->whole_stacks, key) = event->whole_stack;
	key.actor = ANY_ACTOR;
	*whole_stacks__at(&locks->whole_stacks, key) = event->whole_stack;
}

/* Where user stacks are sampled, a wait gets the latest that led to the same place in the kernel.
 */
static const struct stack *whole_stack_of(const struct kernel_locks *locks, const struct wait *wait)
{
	const struct whole_stacks *known = &locks->whole_stacks;
	const struct stack *const *whole =
		whole_stacks__find(known, (struct kernel_stack_key){ wait->stack, wait->actor })
			?: whole_stacks__find(known,
					      (struct kernel_stack_key){ wait->stack, ANY_ACTOR });

	return whole ? *whole : wait->stack;
}

/* Returns whether there was such a wait. */
static bool end(struct kernel_locks *locks, struct lock_id lock, u32 actor, u64 time,
		enum wait_outcome outcome)
{
	struct wait wait;

	if (!waits__take(&locks->waits, lock, actor, time, &wait))
		return false;
	if (outcome == WAIT_FINISHED)
		waits__hand_over(&locks->waits, lock, actor, time);
	if (map__count(&locks->whole_stacks))
		wait.stack = whole_stack_of(locks, &wait);
	if (outcome == WAIT_FINISHED &&
	    locks->totals->session->totals.by_type[PERF_RECORD_THROTTLE])
		pauses__add_example(&locks->pauses, &wait);
	wait_totals__add(locks->totals, &wait, outcome);
	return true;
}

/* Their waiters retake a spinlock at the same address each time that they wake. */
static bool starts_with_spinlock(enum lock_type type)
{
	return type == LOCK_SEMAPHORE || type == LOCK_RT_MUTEX;
}

static void begin(struct kernel_locks *locks, struct lock_id lock, u64 time,
		  const struct lock_event *event)
{
	struct wait *earlier = waits__find(&locks->waits, lock, event->actor);
	bool goes_on = earlier && !session__has_gap(locks->totals->session, earlier->since, time);

	/* A mutex begins again each time that it turns from spinning to sleep, or back. */
	if (goes_on && event->type == LOCK_MUTEX)
		return;
	if (goes_on && event->type == LOCK_SPINLOCK && starts_with_spinlock(earlier->type)) {
		earlier->spins_inside = true;
		return;
	}
	if (earlier)
		end(locks, lock, event->actor, time, WAIT_BROKEN);
	waits__put(&locks->waits,
		   &(struct wait){
			   .lock = lock,
			   .name = event->name,
			   .stack = event->stack,
			   .task = event->task,
			   .actor = event->actor,
			   .type = event->type,
			   .since = time,
			   .until = time,
		   },
		   time);
}

/* For the events that come only after a wait, so that a missing start needs explaining. */
static void end_for_certain(struct kernel_locks *locks, struct lock_id lock, u32 actor, u64 time,
			    enum wait_outcome outcome)
{
	u64 *last_ended = time_by_actor__at(&locks->last_ended, actor);
	u64 *outcomes = locks->totals->outcomes;
	struct wait *wait = waits__find(&locks->waits, lock, actor);

	if (wait && wait->spins_inside) {
		wait->spins_inside = false;
	} else if (!end(locks, lock, actor, time, outcome) && !locks->pauses.total_ns) {
		if (session__has_gap(locks->totals->session, *last_ended, time))
			outcomes[WAIT_VOIDED]++;
		else
			outcomes[*last_ended ? WAIT_BROKEN : WAIT_UNFINISHED]++;
	}
	*last_ended = time;
}

static void time_hold(struct kernel_locks *locks, struct lock_id lock, u64 time,
		      const struct lock_event *event)
{
	struct hold_key key = { event->address, event->actor };

	if (event->step == STEP_ACQUIRED) {
		*open_holds__at(&locks->holds, key) = (struct hold){ event->name, time };
		return;
	}

	const struct hold *hold = open_holds__find(&locks->holds, key);

	if (!hold)
		return;
	wait_totals__add_hold(locks->totals,
			      (struct tally_key){ lock, hold->name, .task = event->task },
			      hold->since, time);
	open_holds__remove(&locks->holds, key);
}

/* The ends of the waits that are open will not be seen. */
static void begin_pause(struct kernel_locks *locks, u64 time)
{
	struct wait wait;

	while (waits__take_any(&locks->waits, time, &wait))
		vector__exit(&wait.charges);
	locks->pauses.since = locks->pauses.since ?: time;
}

void kernel_locks__step(struct kernel_locks *locks, u64 time, const struct lock_event *event)
{
	struct lock_id lock = { event->address, locks->space };

	if (event->step == STEP_PAUSE) {
		begin_pause(locks, time);
		return;
	}
	if (event->step == STEP_RESUME) {
		pauses__end(&locks->pauses, locks->totals, time);
		return;
	}
	if (locks->pauses.since)
		return; /* the events were not all off yet, or not all on */
	if (event->step == STEP_WAIT) {
		begin(locks, lock, time, event);
		return;
	}
	if (event->step == STEP_WAITER) {
		remember_whole_stack(locks, event);
		return;
	}
	if (event->step == STEP_OBTAIN || event->step == STEP_GIVE_UP) {
		end_for_certain(locks, lock, event->actor, time,
				event->step == STEP_OBTAIN ? WAIT_FINISHED : WAIT_FAILED);
		return;
	}

	if (locks->times_holds)
		time_hold(locks, lock, time, event);
	if (likely(!waits__may_have(&locks->waits, lock)))
		return;
	if (event->step == STEP_ACQUIRED)
		end(locks, lock, event->actor, time, WAIT_FINISHED);
	else if (!locks->is_lockdep || !end(locks, lock, event->actor, time, WAIT_FAILED))
		waits__release(&locks->waits, lock, event->actor,
			       (struct holder){ event->stack, event->task, BLAME_HOLDER }, time);
}

void kernel_locks__conclude(struct kernel_locks *locks, u64 time)
{
	struct wait wait;

	pauses__end(&locks->pauses, locks->totals, time);
	while (waits__take_any(&locks->waits, time, &wait))
		wait_totals__add(locks->totals, &wait, WAIT_UNFINISHED);
}
