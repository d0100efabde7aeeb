// SPDX-License-Identifier: GPL-2.0-only
/* The causes that threads wait for: locks, barriers and I/O. */
#include "diagnose/causes.h"
#include "lock/functions.h"
#include "lock/holder_activity.h"

enum {
	LEAST_POLLED_LOCK = 3,	    /* its time in the kernel's futex calls is not seen */
	LEAST_BESIDE_RUNNABLE = 15, /* shorter waits for locks are a side effect of preemption */
	NOTABLE_PERCENT = 25,
};

/* A stack that ends inside a library shows no line that the program's author could change. */
static const struct function_share *find_chief_waiter(const struct section *waiters)
{
	for (size_t i = 0; i < waiters->row_count; i++) {
		const struct function_share *waiter = section__row(waiters, i);

		if (!waiter->site->is_in_library)
			return waiter;
	}
	return waiters->rows;
}

static struct scaling_cause *add_wait(struct diagnosis *diagnosis, enum cause_kind kind,
				      const struct lock_row *row, double ns)
{
	struct scaling_cause *cause = diagnosis__add_cause(diagnosis, kind, row->name, ns);
	struct section waiters =
		lock_row__functions(row, SIDE_WAITERS, &diagnosis->profile, &diagnosis->scratch);
	const struct function_share *waiter = find_chief_waiter(&waiters);

	cause->wait_ns = row->wait_total_ns;
	if (waiters.row_count)
		diagnosis__locate(diagnosis, cause, waiter->function, waiter->site->source,
				  (struct code_ref){ waiter->site->dso, waiter->site->address });
	cause->command = diagnosis__command(diagnosis, "lock report",
					    lock_row__is_idle(row) ? "-Y" : NULL, row->type);
	return cause;
}

/* That the holder was preempted is nothing that the program's author could move. */
static const struct activity_row *find_chief_activity(const struct section *activities)
{
	double percent = 100;

	for (size_t i = 0; i < activities->row_count; i++) {
		const struct activity_row *activity = section__row(activities, i);

		if (strcmp(activity->state, "preempted") != 0)
			return activity->percent * 100 >= NOTABLE_PERCENT * percent ? activity
										    : NULL;
		percent -= activity->percent;
	}
	return NULL;
}

static const char *remedy_for_lock(struct diagnosis *diagnosis, const struct lock_row *row)
{
	struct section activities =
		lock_row__holder_activity(row, &diagnosis->profile, &diagnosis->scratch);
	const struct activity_row *activity = find_chief_activity(&activities);
	bool knows_holder = activity && activity->site->function;
	const char *place =
		!knows_holder ? NULL
		: activity->source
			? TEXT(diagnosis, "%s (%s)",
			       diagnosis__brief(diagnosis, activity->function), activity->source)
			: diagnosis__brief(diagnosis, activity->function);

	if (!strcmp(row->space ?: "", "kernel"))
		return "The lock is the kernel's, so make fewer of the calls or page faults that take it, or make them on separate objects.";
	if (!strcmp(row->type ?: "", lock_type__family(LOCK_GIL)))
		return "Only one thread runs Python code at a time, so use processes, or code that releases the interpreter's lock.";
	if (place && !strcmp(activity->state, "blocked") &&
	    !function__has_word(activity->call, "lock") &&
	    !function__has_word(activity->call, "futex"))
		return TEXT(
			diagnosis,
			"Its holder blocks on %s in %s, so move that out of the critical section, or do it less often.",
			activity->call ?: "something else", place);
	if (place && !strcmp(activity->state, "running") &&
	    percent_of(row->overhead_ns, diagnosis->profile.budget.running_ns) <
		    NOTABLE_PERCENT / 2.0)
		return TEXT(
			diagnosis,
			"Its holder works in %s, so move that work out of the critical section, or split the lock.",
			place);
	if (row->overhead_ns < row->wait_total_ns / 4)
		return "Move work out of its critical section, take it less often, or split it into several locks.";
	return "Take it less often, by working in batches or on data of each thread's own, or split it into several locks.";
}

static struct row_idleness idleness_of(const struct diagnosis *diagnosis,
				       const struct lock_row *row)
{
	const struct row_idleness *found = time_by_row__find(&diagnosis->idle.by_row, row);

	return found ? *found : (struct row_idleness){ 0 };
}

static bool has_type(const struct lock_row *row, enum lock_type type)
{
	return row->tally_count && row->tallies[0]->key.type == type;
}

/* Waits for the kernel's spinlocks are all spinning, and are no periods of the history. */
static double wasted_by(const struct lock_row *row)
{
	bool spins = row->tally_count && lock_type__spins_in_kernel(row->tallies[0]->key.type);

	return (double)(spins ? row->wait_total_ns : row->spin_ns) + (double)row->overhead_ns;
}

DEFINE_MAP(samples_by_region, struct code_address, u64);

/* gcc gives the call that ends a parallel region no useful line, but the region starts at its
 * pragma. */
static void locate_openmp_region(struct diagnosis *diagnosis, struct scaling_cause *cause)
{
	GUARD(samples_by_region__exit) struct samples_by_region regions = { 0 };
	struct namer *namer = &diagnosis->input->namer;
	AUTO_FREE source_stack frames = { 0 };
	struct code_address busiest = { 0 };
	u64 most = 0;

	vector__for_each(sample, &diagnosis->history.samples) {
		for (size_t i = 0; sample->stack && i < sample->stack->depth; i++) {
			struct code_name code =
				namer__frame(namer, sample->stack->frames[i], CODE_FUNCTION);

			if (!code.symbol || !strstr(code.symbol->raw_name, "._omp_fn."))
				continue;

			struct code_address region = { code.dso, code.symbol->start };

			if (++*samples_by_region__at(&regions, region) > most) {
				busiest = region;
				most++;
			}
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
		if (!idleness_of(diagnosis, row).stops_work || has_type(row, LOCK_TEAM_BARRIER) ||
		    lock_row__is_caused_by_recording(row))
			continue;
		worst = worst ?: row;
		total_ns += lock_row__cost(row);
	}
	return diagnosis__lacks_cpus(diagnosis) &&
			       percent_of(total_ns, diagnosis->profile.budget.runnable_ns) >=
				       LEAST_BESIDE_RUNNABLE
		       ? worst
		       : NULL;
}

/* The kernel takes this lock for each call of futex(), so it is part of the cost of the user's. */
static bool is_futex_lock(const struct diagnosis *diagnosis, const struct lock_row *row)
{
	return !strcmp(row->name, "&hb->lock") && row != diagnosis->locks.rows.items;
}

static void add_waits(struct diagnosis *diagnosis, const lock_rows *rows)
{
	double least_lock = diagnosis->profile.is_polled ? LEAST_POLLED_LOCK : LEAST_CONTENTION;

	vector__for_each(row, rows) {
		bool is_barrier = has_type(row, LOCK_BARRIER) || has_type(row, LOCK_TEAM_BARRIER);
		bool is_lock = !lock_row__is_idle(row) && !is_barrier;
		struct row_idleness idleness = idleness_of(diagnosis, row);
		double ns = MAX(idleness.ns, 0) + (lock_row__is_idle(row) ? 0 : wasted_by(row));

		if (is_barrier)
			ns = diagnosis__less_preemption(diagnosis, ns);
		if (lock_row__is_caused_by_recording(row) || is_futex_lock(diagnosis, row) ||
		    (row != diagnosis->hidden_limit &&
		     diagnosis__share(diagnosis, ns) < (is_lock ? least_lock : LEAST_IDLENESS)))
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
		if (has_type(row, LOCK_TEAM_BARRIER))
			locate_openmp_region(diagnosis, vector__last(&diagnosis->causes));
	}
}

void diagnosis__add_wait_causes(struct diagnosis *diagnosis)
{
	diagnosis->hidden_limit = find_hidden_limit(diagnosis);
	add_waits(diagnosis, &diagnosis->locks.rows);
	add_waits(diagnosis, &diagnosis->locks.idle);
}
