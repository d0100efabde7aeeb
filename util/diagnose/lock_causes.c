// SPDX-License-Identifier: GPL-2.0-only
/*
 * The causes that are locks. A fix is taken to remove a lock's waits, its spinning and its
 * overhead.
 */
#include "diagnose/causes.h"
#include "runtime/runtime.h"

enum {
	/* Only so many of the costliest locks are replayed one by one. */
	MOST_SUSPECTS = 6
};

/* The kernel's locks for sleeping and waking are part of the cost of whatever is waited for. */
static bool is_suspect(const struct lock_row *row)
{
	return row->origin == ORIGIN_PROGRAM && row->lock_type != LOCK_TEAM_BARRIER;
}

/*
 * A wait for a lock of the kernel's is spent on the CPU, unless the thread sleeps or has just
 * slept.
 */
static double share_on_cpu(const struct diagnosis *diagnosis, const struct lock_row *row,
			   const bool *is_its_object)
{
	double asleep_ns = 0;

	if (lock_type__is_user(row->lock_type) || row->lock_type == LOCK_ADDRESS_SPACE)
		return 0;
	if (lock_type__spins_in_kernel(row->lock_type))
		return 1;
	vector__for_each(window, &diagnosis->replay.windows.list) {
		vector__for_each(period, &window->periods) {
			const struct kept_period *sleep = period->state == ACTOR_RUNNABLE
								  ? window__previous(window, period)
								  : period;

			if (sleep && sleep->state == ACTOR_ASLEEP && is_its_object[sleep->object])
				asleep_ns += kept_period__ns(period) * window__weight(window);
		}
	}
	return MAX(1 - asleep_ns / (double)MAX(row->wait_total_ns, 1), 0);
}

/* The lock's own samples already count a part of the traffic on its memory. */
static void remove_traffic(const struct diagnosis *diagnosis, struct scenario *scenario,
			   const struct lock_row *row)
{
	double counted_percent = percent_of(row->atomic_ns + row->spin_ns,
					    time_budget__on_cpu(&diagnosis->profile.budget));

	vector__for_each(finding, &diagnosis->sharing.findings.list) {
		if (finding->percent <= 0 || diagnosis__lock_of_finding(diagnosis, finding) != row)
			continue;
		diagnosis__remove_sharing(diagnosis, scenario, finding,
					  MAX(1 - counted_percent / finding->percent, 0));
		counted_percent = MAX(counted_percent - finding->percent, 0);
	}
}

static void remove_row(const struct diagnosis *diagnosis, struct scenario *scenario,
		       const struct lock_row *row)
{
	AUTO_FREE bool *is_its_object =
		xcalloc(windows__object_count(&diagnosis->replay.windows), sizeof(bool));

	for (size_t i = 0; i < row->tally_count; i++) {
		u32 object = diagnosis__object_of(diagnosis, &row->tallies[i]->key);

		scenario->is_removed[object] = is_its_object[object] = object != NO_OBJECT;
	}

	double on_cpu = share_on_cpu(diagnosis, row, is_its_object);

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tally *tally = &row->tallies[i]->value;
		u32 task = row->tallies[i]->key.task;
		double spin_ns =
			(double)tally->spin_ns *
			(1 - diagnosis__share_of_wanted_cpus(diagnosis, &row->tallies[i]->key));

		diagnosis__remove_work(diagnosis, scenario, task,
				       spin_ns + (double)(tally->futex_ns + tally->atomic_ns) +
					       on_cpu * (double)tally->waits.total_ns);
	}
	remove_traffic(diagnosis, scenario, row);
}

/*
 * Returns the time for which the thread would have worked instead. That is none for an idle helper,
 * but nothing shows that a thread which is older than the recording is one.
 */
static double work_lost_in(const struct execution *execution, const struct stuck_wait *stuck)
{
	u32 actor = execution__task(execution, stuck->key.task)->thread;
	const struct actor_summary *life = &execution->actors[actor];

	return execution__works(execution, actor) || life->first_time <= execution->start ||
			       !life->on_cpu_ns
		       ? (double)stuck->ns
		       : 0;
}

void diagnosis__remove_locks(const struct diagnosis *diagnosis, struct scenario *scenario)
{
	size_t count = 0;

	vector__for_each(row, &diagnosis->locks.rows) {
		if (is_suspect(row) && count++ < 4 * MOST_SUSPECTS)
			remove_row(diagnosis, scenario, row);
	}
	vector__for_each(stuck, &diagnosis->profile.totals.stuck)
		scenario->freed_ns += work_lost_in(&diagnosis->profile.execution, stuck);
}

/*
 * Returns the longest wait for the lock of that name that never ended, or NULL, and frees the time
 * of all.
 */
static const struct stuck_wait *remove_stuck_waits(struct diagnosis *diagnosis,
						   struct scenario *scenario, const char *name)
{
	const struct stuck_wait *longest = NULL;

	vector__for_each(stuck, &diagnosis->profile.totals.stuck) {
		if (lock_names__or_address(&diagnosis->locks.names, &stuck->key) != name)
			continue;
		scenario->freed_ns += work_lost_in(&diagnosis->profile.execution, stuck);
		longest = longest && longest->ns >= stuck->ns ? longest : stuck;
	}
	return longest;
}

static void tell_deed(struct diagnosis *diagnosis, struct scaling_cause *cause,
		      struct user_place place, enum lock_type type)
{
	if (!place.call || primitive__named(place.call).type != LOCK_FUTEX)
		return;
	if (!lock_type__is_user(type))
		cause->deed = TEXT(diagnosis, "takes the kernel's %s", cause->name);
	else if (place.library && !strchr(cause->name, ' '))
		cause->deed = TEXT(diagnosis, "takes %s's %s", place.library, cause->name);
	else if (place.library)
		cause->deed = TEXT(diagnosis, "takes a lock in %s", place.library);
}

static struct scaling_cause *add_lock(struct diagnosis *diagnosis, const struct lock_row *row,
				      double gain_percent, double stuck_ns)
{
	struct scaling_cause *cause =
		diagnosis__add_cause(diagnosis, CAUSE_OF_LOCK, row->name, gain_percent);

	if (!cause)
		return NULL;

	const struct user_place place = diagnosis__describe_waits(diagnosis, cause, row);

	tell_deed(diagnosis, cause, place, row->lock_type);
	cause->wait_ns += whole_ns(stuck_ns);
	cause->remedy = diagnosis__remedy_for_lock(diagnosis, row, place);
	return cause;
}

static bool has_cause(const struct diagnosis *diagnosis, const char *name)
{
	vector__for_each(cause, &diagnosis->causes) {
		if (cause->name == name)
			return true;
	}
	return false;
}

/* These have no row, since none of their waits ended within the recording. */
static void add_stuck_locks(struct diagnosis *diagnosis)
{
	struct execution *execution = &diagnosis->profile.execution;
	size_t count = 0;

	vector__for_each(stuck, &diagnosis->profile.totals.stuck) {
		const char *name = lock_names__or_address(&diagnosis->locks.names, &stuck->key);

		if (percent_of(stuck->ns, execution__wall_ns(execution)) < LEAST_GAIN_PERCENT ||
		    has_cause(diagnosis, name) || count++ >= MOST_SUSPECTS)
			continue;

		AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);
		const struct stuck_wait *longest = remove_stuck_waits(diagnosis, &scenario, name);
		struct scaling_cause *cause = diagnosis__add_cause(
			diagnosis, CAUSE_OF_LOCK, name, diagnosis__gain(diagnosis, &scenario));

		if (!cause)
			continue;
		diagnosis__locate(diagnosis, cause,
				  user_place__of_wait(&execution->sites, longest->key.stack,
						      lock_type__is_user(longest->key.type)),
				  execution__task(execution, longest->key.task));
		cause->wait_ns = whole_ns(scenario.freed_ns);
		cause->estimated_ns = 0;
		cause->is_estimated = true;
		cause->remedy =
			"Threads were still waiting for it when the recording ended, so shorten what its holder does, or look for a deadlock.";
		cause->command = diagnosis__command(diagnosis, "lock report", NULL, NULL);
	}
}

const struct lock_row *diagnosis__costliest_lock(const struct diagnosis *diagnosis)
{
	vector__for_each(row, &diagnosis->locks.rows) {
		if (is_suspect(row))
			return row;
	}
	return NULL;
}

/*
 * One queue may show as several locks, of which each gains nothing while the others remain. And
 * while all CPUs are busy, a lock may waste little and still keep further CPUs idle.
 */
static void add_locks_together(struct diagnosis *diagnosis)
{
	const struct replay *replay = &diagnosis->replay;
	const struct lock_row *row = diagnosis__costliest_lock(diagnosis);
	AUTO_SCENARIO with = replay__scenario(replay);
	AUTO_SCENARIO without = replay__scenario(replay);

	if (!row)
		return;
	diagnosis__remove_locks(diagnosis, &without);

	double present_percent = diagnosis__gain(diagnosis, &without);

	if (add_lock(diagnosis, row, present_percent, 0) || with.cpus >= MOST_FORECAST_CPUS)
		return;
	with.cpus = without.cpus = MOST_FORECAST_CPUS;

	double later_percent =
		gain_between(replay__time(replay, &with), replay__time(replay, &without));
	struct scaling_cause *cause = later_percent >= LEAST_GAIN_PERCENT
					      ? add_lock(diagnosis, row, later_percent, 0)
					      : NULL;

	if (!cause)
		return;
	cause->gain_cpus = MOST_FORECAST_CPUS;
	diagnosis__set_cost(diagnosis, cause,
			    present_percent / 100 * (double)diagnosis__capacity_ns(diagnosis));
}

void diagnosis__add_lock_causes(struct diagnosis *diagnosis)
{
	size_t count = 0;

	vector__for_each(row, &diagnosis->locks.rows) {
		if (!is_suspect(row) || count++ >= MOST_SUSPECTS ||
		    percent_of(lock_row__cost(row), diagnosis->profile.budget.wall_ns) <
			    LEAST_SUSPECT_PERCENT)
			continue;

		AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);

		remove_row(diagnosis, &scenario, row);
		remove_stuck_waits(diagnosis, &scenario, row->name);
		add_lock(diagnosis, row, diagnosis__gain(diagnosis, &scenario), scenario.freed_ns);
	}
	add_stuck_locks(diagnosis);
	if (!diagnosis->causes.count)
		add_locks_together(diagnosis);
}
