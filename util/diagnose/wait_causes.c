// SPDX-License-Identifier: GPL-2.0-only
/* The causes that threads wait for: locks, barriers and I/O. */
#include "diagnose/causes.h"
#include "lock/activity_rows.h"
#include "lock/functions.h"
#include "runtime/runtime.h"

/* A stack that ends inside a library shows no line that the program's author could change. */
static const struct function_share *find_chief_waiter(struct function_shares waiters)
{
	for (size_t i = 0; i < waiters.count; i++) {
		if (!waiters.items[i].site->is_in_library)
			return &waiters.items[i];
	}
	return waiters.count ? waiters.items : NULL;
}

static struct scaling_cause *add_wait(struct diagnosis *diagnosis, enum cause_kind kind,
				      const struct lock_row *row, double ns)
{
	struct scaling_cause *cause = diagnosis__add_cause(diagnosis, kind, row->name, ns);
	const struct function_share *waiter = find_chief_waiter(
		lock_row__shares(row, SIDE_WAITERS, &diagnosis->profile, &diagnosis->arena));

	cause->wait_ns = row->wait_total_ns;
	cause->estimated_ns = row->estimated_ns;
	if (waiter)
		diagnosis__locate(diagnosis, cause, waiter->function, waiter->site->source,
				  (struct code_ref){ waiter->site->dso, waiter->site->address });
	cause->command = diagnosis__command(diagnosis, "lock report",
					    lock_row__is_idle(row) ? "-Y" : NULL, row->type);
	return cause;
}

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

static const char *remedy_for_lock(struct diagnosis *diagnosis, const struct lock_row *row)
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

static struct object_idleness idleness_of(const struct diagnosis *diagnosis,
					  const struct lock_row *row)
{
	GUARD(idleness_by_object__exit) struct idleness_by_object summed = { 0 };
	struct object_idleness sum = { 0 };

	for (size_t i = 0; i < row->tally_count; i++) {
		const struct awaited_object object = { row->tallies[i]->key.lock,
						       row->tallies[i]->key.type };
		const struct object_idleness *found =
			idleness_by_object__find(&diagnosis->idle.by_object, object);
		bool is_new;

		idleness_by_object__claim(&summed, object, &is_new);
		if (found && is_new) {
			sum.ns += found->ns;
			sum.stops_work |= found->stops_work;
		}
	}
	return sum;
}

/* Waits for the kernel's spinlocks are all spinning. */
static double wasted_by(const struct lock_row *row)
{
	bool spins = lock_type__spins_in_kernel(row->lock_type);

	return (double)(spins ? row->wait_total_ns : row->spin_ns) + (double)row->overhead_ns;
}

DEFINE_MAP(samples_by_region, struct code_address, u64);

/*
 * gcc gives the call that ends a parallel region no useful line, but the region starts at its
 * pragma.
 */
static void locate_parallel_region(struct diagnosis *diagnosis, struct scaling_cause *cause)
{
	GUARD(samples_by_region__exit) struct samples_by_region regions = { 0 };
	struct namer *namer = &diagnosis->input->namer;
	AUTO_FREE source_stack frames = { 0 };
	struct code_address busiest = { 0 };
	u64 most = 0;

	map__for_each(sample, &diagnosis->samples) {
		for (size_t i = 0; i < sample->key.stack->depth; i++) {
			struct code_name code =
				namer__frame(namer, sample->key.stack->frames[i], CODE_FUNCTION);

			if (!code.symbol ||
			    !runtimes__match(PARALLEL_REGIONS, code.symbol->raw_name))
				continue;

			struct code_address region = { code.dso, code.symbol->start };
			u64 count = *samples_by_region__at(&regions, region) += sample->value;

			busiest = count > most ? region : busiest;
			most = MAX(most, count);
		}
	}
	if (!most)
		return;
	stack_expander__add_instruction(namer->expander, busiest.dso, busiest.address, &frames);
	diagnosis__locate(diagnosis, cause, cause->function, vector__last(&frames)->source,
			  (struct code_ref){ busiest.dso, busiest.address });
	cause->name = cause->source ?: cause->name;
}

static const char barrier_remedy[] =
	"Some threads reach this barrier long before others, so divide the work more evenly, or hand it out in small pieces as threads become free.";

/*
 * Returns the lock that would keep further CPUs idle, or NULL. While all CPUs are busy it may waste
 * little. One queue may have several rows, so the waits for all locks count.
 */
static const struct lock_row *find_hidden_limit(const struct diagnosis *diagnosis)
{
	const struct lock_row *worst = NULL;
	u64 total_ns = 0;

	vector__for_each(row, &diagnosis->locks.rows) {
		if (!idleness_of(diagnosis, row).stops_work ||
		    row->lock_type == LOCK_TEAM_BARRIER || row->origin == ORIGIN_RECORDING)
			continue;
		worst = worst ?: row;
		total_ns += lock_row__cost(row);
	}
	return time_budget__lacks_cpus(&diagnosis->profile.budget) &&
			       percent_of(total_ns, diagnosis->profile.budget.runnable_ns) >=
				       LEAST_HIDDEN_LIMIT_PERCENT
		       ? worst
		       : NULL;
}

/* The lock of the futex calls stands for the user's locks only if none of those has cost more. */
static bool is_side_effect(const struct diagnosis *diagnosis, const struct lock_row *row)
{
	return row->origin == ORIGIN_RECORDING ||
	       (row->origin == ORIGIN_FUTEX_CALLS && row != diagnosis->locks.rows.items);
}

static void add_waits(struct diagnosis *diagnosis, const lock_rows *rows)
{
	double least_lock = diagnosis->profile.execution.is_polled ? LEAST_POLLED_LOCK_PERCENT
								   : LEAST_CONTENTION_PERCENT;

	vector__for_each(row, rows) {
		bool is_barrier =
			row->lock_type == LOCK_BARRIER || row->lock_type == LOCK_TEAM_BARRIER;
		bool is_lock = !lock_row__is_idle(row) && !is_barrier;
		struct object_idleness idleness = idleness_of(diagnosis, row);
		double ns = MAX(idleness.ns, 0) + (lock_row__is_idle(row) ? 0 : wasted_by(row));

		if (is_barrier)
			ns = diagnosis__less_preemption(diagnosis, ns);
		if (is_side_effect(diagnosis, row) ||
		    (row != diagnosis->hidden_limit &&
		     diagnosis__share(diagnosis, ns) <
			     (is_lock ? least_lock : LEAST_IDLENESS_PERCENT)))
			continue;
		add_wait(diagnosis,
			 is_lock      ? CAUSE_OF_LOCK
			 : is_barrier ? CAUSE_OF_IMBALANCE
				      : CAUSE_OF_IO,
			 row, ns)
			->remedy =
			is_lock ? remedy_for_lock(diagnosis, row)
			: is_barrier
				? barrier_remedy
				: "Threads wait for I/O here while CPUs are free, so do less of it, do it in larger pieces, or overlap it with other work.";
		if (row->lock_type == LOCK_TEAM_BARRIER)
			locate_parallel_region(diagnosis, vector__last(&diagnosis->causes));
	}
}

void diagnosis__add_wait_causes(struct diagnosis *diagnosis)
{
	diagnosis->hidden_limit = find_hidden_limit(diagnosis);
	add_waits(diagnosis, &diagnosis->locks.rows);
	add_waits(diagnosis, &diagnosis->locks.idle);
}
