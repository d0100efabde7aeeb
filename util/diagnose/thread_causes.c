// SPDX-License-Identifier: GPL-2.0-only
/*
 * The causes of the kind "too many threads": CPU time that goes to having threads, and not to their
 * work. That is spinning on a CPU that another thread wants, waking threads that find nothing to
 * do, and starting threads. A fix is taken to remove that time.
 */
#include "diagnose/phases.h"
#include "lock/functions.h"
#include "runtime/runtime.h"

static bool is_for_no_lock(enum lock_type type)
{
	return lock_type__is_idle(type) || type == LOCK_TEAM_BARRIER;
}

/* A spinlock's holder that has no CPU is the fault of there being too many threads, too. */
static bool may_spin_in_vain(enum lock_type type)
{
	return is_for_no_lock(type) || type == LOCK_USER_SPINLOCK;
}

double diagnosis__share_of_wanted_cpus(const struct diagnosis *diagnosis,
				       const struct wait_key *key)
{
	return may_spin_in_vain(key->type)
		       ? diagnosis->replay.crowded_shares
				 [execution__task(&diagnosis->profile.execution, key->task)->thread]
		       : 0;
}

void diagnosis__remove_idle_spinning(const struct diagnosis *diagnosis, struct scenario *scenario,
				     double share, enum idle_spinning which)
{
	map__for_each(tally, &diagnosis->profile.totals.tallies) {
		double wanted = diagnosis__share_of_wanted_cpus(diagnosis, &tally->key);
		double part = which == SPINNING_ON_WANTED_CPUS	? wanted
			      : is_for_no_lock(tally->key.type) ? 1 - wanted
								: 0;

		if (tally->value.spin_ns)
			diagnosis__remove_work(diagnosis, scenario, tally->key.task,
					       (double)tally->value.spin_ns * share * part);
	}
}

static const struct lock_row *find_chief_spin(const lock_rows *rows, const struct lock_row *chief)
{
	vector__for_each(row, rows) {
		if (may_spin_in_vain(row->lock_type) && row->spin_ns > (chief ? chief->spin_ns : 0))
			chief = row;
	}
	return chief;
}

/* Returns the variable that sets the size of the pool which spins there, or NULL. */
static const char *find_pool_setting(struct diagnosis *diagnosis, const struct lock_row *row)
{
	const struct machine *machine = diagnosis->input->session->machine;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct stack *stack = row->tallies[i]->key.stack;

		for (size_t depth = 0; stack && depth < stack->depth; depth++) {
			const char *setting = runtimes__look_up(
				POOL_SETTING_BY_BINARY,
				machine__dso(machine, (u32)stack->frames[depth]->location.dso_id)
					->name);

			if (setting)
				return setting;
		}
	}
	return NULL;
}

static void add_spinning(struct diagnosis *diagnosis)
{
	const struct lock_row *row = find_chief_spin(&diagnosis->locks.idle,
						     find_chief_spin(&diagnosis->locks.rows, NULL));
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);

	if (!row)
		return;
	diagnosis__remove_idle_spinning(diagnosis, &scenario, 1, SPINNING_ON_WANTED_CPUS);

	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis, CAUSE_OF_TOO_MANY_THREADS, "threads spin while others wait for a CPU",
		diagnosis__gain(diagnosis, &scenario));

	diagnosis->may_hide_yielding = !cause && diagnosis->profile.execution.is_polled &&
				       row->lock_type == LOCK_IDLE_SPIN &&
				       time_budget__lacks_cpus(&diagnosis->profile.budget);
	if (!cause)
		return;

	const char *setting = find_pool_setting(diagnosis, row);
	u32 cpus = diagnosis->profile.execution.limits.usable_cpus;

	diagnosis__describe_waits(diagnosis, cause, row);
	cause->remedy = TEXT(
		diagnosis,
		"The threads spin for partners that have no CPU, so start no more than %u in all processes together%s%s.",
		cpus, setting ? ", by setting " : ", or have them sleep while they wait",
		setting ?: "");
}

struct woken_thread {
	const struct kept_period
		*sleep; /* A broadcast ended this one, and it has not slept there since. */
	double awake_ns;
};

/*
 * Removes the runs in which a thread that a broadcast woke found nothing to do. Adds them up by
 * object.
 */
static void remove_needless_runs(const struct diagnosis *diagnosis, struct scenario *scenario,
				 const struct window *window, double *ns_by_object)
{
	AUTO_FREE struct woken_thread *threads = xcalloc(window->lanes.count + 1, sizeof(*threads));

	vector__for_each(period, &window->periods) {
		struct woken_thread *thread = &threads[period->lane];

		thread->awake_ns += kept_period__is_on_cpu(period) ? kept_period__ns(period) : 0;
		if (period->state != ACTOR_ASLEEP || period->purpose != PURPOSE_EVENT)
			continue;
		if (thread->sleep && thread->sleep->object == period->object &&
		    thread->awake_ns < LONGEST_NEEDLESS_RUN_NS) {
			diagnosis__remove_work(diagnosis, scenario, period->task,
					       thread->awake_ns * window__weight(window));
			ns_by_object[period->object] += thread->awake_ns * window__weight(window);
		}
		*thread =
			(struct woken_thread){ .sleep = period->ends_by_broadcast ? period : NULL };
	}
}

/* Returns the release that most of the row's waiting was charged to. */
static struct holder find_chief_waker(const struct lock_row *row)
{
	struct holder chief = { 0 };
	u64 most_ns = 0;

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct tally *tally = &row->tallies[i]->value;

		for (const struct duration_hists_entry *charge = tally->charges;
		     charge < tally->charges + tally->charge_count; charge++) {
			if (charge->key.stack && charge->value.total_ns > most_ns) {
				chief = charge__holder(charge);
				most_ns = charge->value.total_ns;
			}
		}
	}
	return chief;
}

static void add_needless_waking(struct diagnosis *diagnosis)
{
	struct execution *execution = &diagnosis->profile.execution;
	u32 count = windows__object_count(&diagnosis->replay.windows), chief = NO_OBJECT;
	AUTO_FREE double *ns_by_object = xcalloc(count, sizeof(*ns_by_object));
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);

	vector__for_each(window, &diagnosis->replay.windows.list)
		remove_needless_runs(diagnosis, &scenario, window, ns_by_object);
	for (u32 object = 0; object < count; object++)
		chief = ns_by_object[object] > ns_by_object[chief] ? object : chief;

	const struct lock_row *row = diagnosis__row_of(diagnosis, chief);
	struct scaling_cause *cause =
		row ? diagnosis__add_cause(diagnosis, CAUSE_OF_TOO_MANY_THREADS,
					   TEXT(diagnosis, "needless wake-ups at %s", row->name),
					   diagnosis__gain(diagnosis, &scenario))
		    : NULL;

	if (!cause)
		return;

	const struct holder waker = find_chief_waker(row);

	diagnosis__describe_waits(diagnosis, cause, row);
	if (waker.stack) {
		diagnosis__locate(diagnosis, cause,
				  user_place__of_wait(&execution->sites, waker.stack, true),
				  execution__task(execution, waker.task));
		cause->deed = "wakes all the waiters";
	}
	cause->wait_ns = cause->estimated_ns = CELL_ABSENT;
	cause->remedy =
		"Most of the threads that are woken find nothing to do, so wake only one for each task, or start fewer.";
}

/* Returns the row of the longest waits for threads to end, or NULL. */
static const struct lock_row *find_joins(const struct diagnosis *diagnosis)
{
	vector__for_each(row, &diagnosis->locks.idle) {
		if (row->lock_type == LOCK_JOIN)
			return row;
	}
	return NULL;
}

/* Most of a start is in the kernel, where a timer may not see it. */
static void remove_thread_starts(const struct diagnosis *diagnosis, struct scenario *scenario)
{
	const struct execution *execution = &diagnosis->profile.execution;

	scenario->is_removed[THREAD_START_OBJECT] = true;
	for (u32 actor = 0; actor < execution->actor_count; actor++) {
		const struct task *task = execution__task(execution, actor);

		if (task->parent && task->tid != task->pid &&
		    execution->actors[actor].first_time > execution->start &&
		    execution->actors[actor].first_time < execution->end)
			diagnosis__remove_work(diagnosis, scenario, task->parent, THREAD_START_NS);
	}
}

static void add_thread_starts(struct diagnosis *diagnosis)
{
	AUTO_SCENARIO scenario = replay__scenario(&diagnosis->replay);

	remove_thread_starts(diagnosis, &scenario);

	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis, CAUSE_OF_TOO_MANY_THREADS,
		TEXT(diagnosis, "starting %" PRIu64 " threads", diagnosis->profile.budget.threads),
		diagnosis__gain(diagnosis, &scenario));

	if (!cause)
		return;

	AUTO_WORK_PROFILE profile = diagnosis__work(diagnosis, WORK_ANY);
	const struct phase phase = phase__of(diagnosis, &profile, ROLE_STARTS_THREADS);

	if (phase.task)
		diagnosis__locate(diagnosis, cause, phase.place, phase.task);
	else if (find_joins(diagnosis))
		diagnosis__describe_waits(diagnosis, cause, find_joins(diagnosis));
	cause->wait_ns = cause->estimated_ns = CELL_ABSENT;
	cause->is_estimated = true;
	cause->remedy =
		"Each thread does little before it ends, so keep a pool of lasting threads, or give each more work.";
	cause->command = diagnosis__command(diagnosis, "report --sort symbol", NULL, NULL);
}

void diagnosis__add_thread_causes(struct diagnosis *diagnosis)
{
	add_spinning(diagnosis);
	add_needless_waking(diagnosis);
	add_thread_starts(diagnosis);
}
