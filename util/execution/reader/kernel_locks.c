// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/kernel_locks.h"

void kernel_locks__init(struct kernel_locks *locks, struct execution *execution, bool times_holds)
{
	*locks = (struct kernel_locks){
		execution,
		machine__kernel_space(execution->session->machine)->id,
		times_holds && execution->is_lockdep,
		.queues.execution = execution,
	};
}

void kernel_locks__exit(struct kernel_locks *locks)
{
	lock_queues__exit(&locks->queues);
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

/*
 * Where user stacks are sampled, a wait gets the latest that led to the same place in the kernel.
 */
static const struct stack *whole_stack_of(const struct kernel_locks *locks,
					  const struct stack *stack, u32 actor)
{
	const struct whole_stacks *known = &locks->whole_stacks;
	const struct stack *const *whole =
		whole_stacks__find(known, (struct kernel_stack_key){ stack, actor })
			?: whole_stacks__find(known, (struct kernel_stack_key){ stack, ANY_ACTOR });

	return whole ? *whole : stack;
}

/* Returns whether there was such a wait. */
static bool end(struct kernel_locks *locks, struct lock_id lock, u32 actor, u64 time,
		enum wait_outcome outcome)
{
	struct open_wait taken;

	if (!lock_queues__take(&locks->queues, lock, actor, time, &taken))
		return false;
	if (outcome == WAIT_FINISHED)
		lock_queues__hand_over(&locks->queues, lock, actor, time);
	if (map__count(&locks->whole_stacks))
		taken.wait.key.stack = whole_stack_of(locks, taken.wait.key.stack, actor);
	if (outcome == WAIT_FINISHED &&
	    locks->execution->session->totals.by_type[PERF_RECORD_THROTTLE])
		pauses__add_example(&locks->pauses, &taken.wait);
	lock_queues__emit(&locks->queues, &taken, outcome);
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
	struct open_wait *earlier = lock_queues__find(&locks->queues, lock, event->actor);
	bool goes_on =
		earlier && !session__has_gap(locks->execution->session, earlier->wait.since, time);

	/* A mutex begins again each time that it turns from spinning to sleep, or back. */
	if (goes_on && event->type == LOCK_MUTEX)
		return;
	if (goes_on && event->type == LOCK_SPINLOCK &&
	    starts_with_spinlock(earlier->wait.key.type)) {
		earlier->spins_inside = true;
		return;
	}
	if (earlier)
		end(locks, lock, event->actor, time, WAIT_BROKEN);
	lock_queues__put(&locks->queues,
			 &(struct open_wait){
				 { { lock, event->name, event->stack, event->task, event->type },
				   time,
				   .until = time },
				 .actor = event->actor,
			 },
			 time);
}

/* For the events that come only after a wait, so that a missing start needs explaining. */
static void end_for_certain(struct kernel_locks *locks, struct lock_id lock,
			    const struct lock_event *event, u64 time)
{
	u64 *last_ended = time_by_actor__at(&locks->last_ended, event->actor);
	struct open_wait *open = lock_queues__find(&locks->queues, lock, event->actor);
	enum wait_outcome outcome = event->step == STEP_OBTAIN ? WAIT_FINISHED : WAIT_FAILED;

	if (open && open->spins_inside) {
		open->spins_inside = false;
	} else if (!end(locks, lock, event->actor, time, outcome) && !locks->execution->paused_ns) {
		if (session__has_gap(locks->execution->session, *last_ended, time))
			locks->execution->startless_waits[WAIT_VOIDED]++;
		else
			locks->execution
				->startless_waits[*last_ended ? WAIT_BROKEN : WAIT_UNFINISHED]++;
	}
	*last_ended = time;
}

static void time_hold(struct kernel_locks *locks, struct lock_id lock, u64 time,
		      const struct lock_event *event)
{
	struct hold_key key = { event->address, event->actor };

	if (event->step == STEP_ACQUIRED) {
		*open_holds__at(&locks->holds, key) = (struct open_hold){ event->name, time };
		return;
	}

	const struct open_hold *hold = open_holds__find(&locks->holds, key);

	if (!hold)
		return;
	if (execution__counts(locks->execution, event->task, hold->since) &&
	    !session__has_gap(locks->execution->session, hold->since, time))
		execution__emit_usage(
			locks->execution,
			&(struct lock_usage){ { lock, hold->name, .task = event->task },
					      .hold_ns = time - hold->since,
					      .has_hold = true });
	open_holds__remove(&locks->holds, key);
}

/* The ends of the waits that are open will not be seen. */
static void begin_pause(struct kernel_locks *locks, u64 time)
{
	struct open_wait taken;

	while (lock_queues__take_any(&locks->queues, time, &taken))
		vector__exit(&taken.wait.charges);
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
		pauses__end(&locks->pauses, locks->execution, time);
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
		end_for_certain(locks, lock, event, time);
		return;
	}

	if (locks->times_holds)
		time_hold(locks, lock, time, event);
	if (likely(!lock_queues__may_have(&locks->queues, lock)))
		return;
	if (event->step == STEP_ACQUIRED)
		end(locks, lock, event->actor, time, WAIT_FINISHED);
	else if (!locks->execution->is_lockdep ||
		 !end(locks, lock, event->actor, time, WAIT_FAILED))
		lock_queues__release(&locks->queues, lock, event->actor,
				     (struct holder){ event->stack, event->task, BLAME_HOLDER },
				     time);
}

void kernel_locks__finish(struct kernel_locks *locks, u64 time)
{
	struct open_wait taken;

	pauses__end(&locks->pauses, locks->execution, time);
	while (lock_queues__take_any(&locks->queues, time, &taken))
		lock_queues__emit(&locks->queues, &taken, WAIT_UNFINISHED);
}
