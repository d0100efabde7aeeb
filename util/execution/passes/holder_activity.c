// SPDX-License-Identifier: GPL-2.0-only
#include "execution/passes/holder_activity.h"

#include "execution/stream.h"

/* A stack that was cut short may have had the function further out, and so counts as inside. */
static bool lies_inside(struct sites *sites, const struct stack *stack, const struct stack *release)
{
	const struct lock_site *user = sites__of(sites, release, true);
	const struct lock_site *site = sites__of(sites, stack, true);

	if (!user->callers.count || !site->callers.count ||
	    vector__last(&site->callers)->name != vector__last(&user->callers)->name)
		return true;
	vector__for_each(caller, &site->callers) {
		if (caller->name == user->function)
			return true;
	}
	return user->hides_function;
}

static bool may_hold(struct holder_activity *activity, const struct hold *hold,
		     const struct period *period)
{
	bool is_waiting = period->state == ACTOR_ASLEEP || period->state == ACTOR_BUSY_WAITING;
	bool is_new;

	if (is_waiting && lock_id__equal(period->object, hold->lock))
		return false;
	if (period->state == ACTOR_ASLEEP && period->provenance == PROVENANCE_UNKNOWN)
		return false;
	if (!period->stack || (hold->is_certain && period->provenance == PROVENANCE_OBSERVED))
		return true;

	const struct stack_in_hold key = { period->stack, hold->holder.stack };
	bool *is_inside = stacks_in_holds__claim(&activity->is_inside, key, &is_new);

	if (is_new)
		*is_inside = lies_inside(&activity->execution->sites, key.stack, key.release);
	return *is_inside;
}

static void add_period(struct hists *sums, const struct hold *hold, const struct period *period)
{
	u64 ns = MIN(period->end, hold->until) - MAX(period->start, hold->since);
	double waiters = (double)hold->waiting_ns / (double)(hold->until - hold->since);
	bool is_on_cpu = period__is_on_cpu(period);
	struct hist_key key = { period->state == ACTOR_ASLEEP ? period->stack : hold->holder.stack,
				.tag = is_on_cpu ? ACTOR_WORKING : period->state };

	hists__add(sums, key, (struct hist_count){ 0, (u64)((double)ns * waiters) });
	key.stack = period->stack;
	if (is_on_cpu && period->stack)
		hists__add(sums, key, (struct hist_count){ 1, 0 });
}

static void see_hold(void *context, const struct hold *hold)
{
	struct holder_activity *activity = context;
	const struct execution *execution = activity->execution;
	struct recent_periods recent = period_stream__recent(
		execution->stream, execution__task(execution, hold->holder.task), hold->until);
	const struct period *period = &recent.period;

	if (hold->until < execution->start || hold->since > execution->end)
		return;
	do {
		if (period->state == ACTOR_GONE || period->end <= hold->since ||
		    !may_hold(activity, hold, period))
			return;
		if (period->start < hold->until)
			add_period(activity_by_lock__at(&activity->by_lock, hold->lock), hold,
				   period);
	} while (recent_periods__step_back(&recent));
}

void holder_activity__add_pass(struct holder_activity *activity, struct execution *execution)
{
	activity->execution = execution;
	if (execution->has_sleeps)
		execution__add_pass(execution,
				    &(struct execution_pass){ activity, .see_hold = see_hold });
}

void holder_activity__exit(struct holder_activity *activity)
{
	map__for_each(entry, &activity->by_lock)
		hists__exit(&entry->value);
	activity_by_lock__exit(&activity->by_lock);
	stacks_in_holds__exit(&activity->is_inside);
}
