// SPDX-License-Identifier: GPL-2.0-only
/* Chooses what to advise for a lock, by whose it is and by what its holders do. */
#include "diagnose/causes.h"
#include "lock/activity_rows.h"
#include "runtime/runtime.h"

/* That the holder was preempted is nothing that the program's author could move. */
static const struct activity_row *find_chief_activity(struct holder_activities activities)
{
	double percent = 100;

	for (size_t i = 0; i < activities.count; i++) {
		const struct activity_row *activity = &activities.items[i];

		if (activity->actor_state != ACTOR_RUNNABLE)
			return activity->percent * 100 >= CHIEF_ACTIVITY_PERCENT * percent
				       ? activity
				       : NULL;
		percent -= activity->percent;
	}
	return NULL;
}

/* Such a sleep only passes the blame on to the other lock. */
static bool waits_for_other_lock(const struct activity_row *activity)
{
	return activity->site->call.type && !lock_type__is_idle(activity->site->call.type);
}

const char *diagnosis__remedy_for_lock(struct diagnosis *diagnosis, const struct lock_row *row,
				       struct user_place taker)
{
	const struct activity_row *activity = find_chief_activity(
		lock_row__activities(row, &diagnosis->profile, &diagnosis->arena));
	bool knows_holder = activity && activity->site->function;
	const char *place =
		!knows_holder ? NULL
		: activity->source
			? TEXT(diagnosis, "%s (%s)",
			       diagnosis__brief(diagnosis, activity->function), activity->source)
			: diagnosis__brief(diagnosis, activity->function);

	if (!lock_type__is_user(row->lock_type))
		return "The lock is the kernel's, so make fewer of the calls or page faults that take it, or make them on separate objects.";
	if (runtimes__remedy_for(row->lock_type))
		return runtimes__remedy_for(row->lock_type);
	if (row->lock_type == LOCK_RETRIED)
		return "Threads try this lock and sleep while it is taken, so only one works at a time. Give each its own data, such as a file of its own, or hold the lock for less of the work.";
	if (taker.library && runtimes__look_up(LOCK_REMEDY_BY_CALL, taker.call))
		return runtimes__look_up(LOCK_REMEDY_BY_CALL, taker.call);
	if (taker.library && taker.call && primitive__named(taker.call).type == LOCK_FUTEX)
		return TEXT(
			diagnosis,
			"The lock is inside %s, so call %s less often, give each thread its own objects, or look for a setting that turns the lock off.",
			taker.library, diagnosis__brief(diagnosis, taker.call));
	if (place && activity->actor_state == ACTOR_ASLEEP && !waits_for_other_lock(activity))
		return TEXT(
			diagnosis,
			"Its holder blocks on %s in %s, so move that out of the critical section, or do it less often.",
			activity->call ?: "something else", place);
	if (place && activity->actor_state == ACTOR_WORKING &&
	    percent_of(row->overhead_ns, diagnosis->profile.budget.running_ns) <
		    HEAVY_OVERHEAD_PERCENT)
		return TEXT(
			diagnosis,
			"Its holder works in %s, so move that work out of the critical section, or split the lock.",
			place);
	if (row->overhead_ns * 100 < row->wait_total_ns * NOTABLE_OVERHEAD_PERCENT)
		return "Move work out of its critical section, take it less often, or split it into several locks.";
	return "Take it less often, by working in batches or on data of each thread's own, or split it into several locks.";
}
