// SPDX-License-Identifier: GPL-2.0-only
/* Turns the results of the analyses into causes, each with its line, its remedy and its command. */
#include "base/long_names.h"
#include "base/shell.h"
#include "diagnose/diagnosis.h"
#include "lock/functions.h"
#include "lock/holder_activity.h"

enum {
	/* The least cost of a cause, in percent of the CPU time that the program could have used.
	 */
	LEAST_CONTENTION = 5,
	LEAST_POLLED_LOCK = 3, /* its time in the kernel's futex calls is not seen */
	LEAST_IDLENESS = 10,   /* every program has a start, an end and some bad luck */
	LEAST_SHORTAGE = 35,
	MOST_BESIDE_SHORTAGE = 10,

	LEAST_BESIDE_RUNNABLE = 15, /* shorter waits for locks are a side effect of preemption */

	NOTABLE_PERCENT = 25,
	MOST_CAUSES = 6,
	NAME_WIDTH = 48, /* within a sentence */
};

static const char *const kind_names[] = {
	[CAUSE_OF_LOCK] = "lock",
	[CAUSE_OF_FALSE_SHARING] = "false-sharing",
	[CAUSE_OF_TRUE_SHARING] = "true-sharing",
	[CAUSE_OF_SERIAL] = "serial",
	[CAUSE_OF_IMBALANCE] = "imbalance",
	[CAUSE_OF_CPU_SHORTAGE] = "cpu-shortage",
	[CAUSE_OF_IO] = "io",
};

#define TEXT(diagnosis, ...) arena__printf(&(diagnosis)->scratch.arena, __VA_ARGS__)

static double share_of(const struct diagnosis *diagnosis, double ns)
{
	return 100 * ns / (double)MAX(diagnosis__capacity_ns(diagnosis), 1);
}

static bool lacks_cpus(const struct diagnosis *diagnosis)
{
	return share_of(diagnosis, (double)diagnosis->profile.budget.runnable_ns) >= LEAST_SHORTAGE;
}

static const char *brief(struct diagnosis *diagnosis, const char *name)
{
	return name__shortened(name, NAME_WIDTH, &diagnosis->scratch.arena);
}

/* @option and @value may be NULL. */
static const char *command_for(struct diagnosis *diagnosis, const char *words, const char *option,
			       const char *value)
{
	const char *path = diagnosis->input->session->data->path;
	AUTO_STRBUF command = { 0 };

	strbuf__printf(&command, "perfline %s", words);
	if (strcmp(path, "perf.data") != 0) {
		strbuf__puts(&command, " -i ");
		shell__add_word(&command, path);
	}
	if (option && value) {
		strbuf__printf(&command, " %s ", option);
		shell__add_word(&command, value);
	}
	return TEXT(diagnosis, "%s", command.bytes);
}

static struct scaling_cause *add_cause(struct diagnosis *diagnosis, enum cause_kind kind,
				       const char *name, double ns)
{
	vector__push(&diagnosis->causes,
		     (struct scaling_cause){ kind_names[kind], name, .line = CELL_ABSENT,
					     .wait_ns = CELL_ABSENT, .cost_ns = (u64)ns,
					     .percent = share_of(diagnosis, ns) });
	return vector__last(&diagnosis->causes);
}

static void locate(struct diagnosis *diagnosis, struct scaling_cause *cause, const char *function,
		   struct source_line source, struct code_ref code)
{
	cause->function = function;
	cause->code = code;
	if (!source.file)
		return;
	cause->file = source.file;
	cause->line = source.line;
	cause->source = namer__line(&diagnosis->input->namer, source);
}

static struct scaling_cause *add_wait(struct diagnosis *diagnosis, enum cause_kind kind,
				      const struct lock_row *row, double ns)
{
	struct scaling_cause *cause = add_cause(diagnosis, kind, row->name, ns);
	struct section waiters =
		lock_row__functions(row, SIDE_WAITERS, &diagnosis->profile, &diagnosis->scratch);
	const struct function_share *waiter = waiters.rows;

	cause->wait_ns = row->wait_total_ns;
	if (waiters.row_count)
		locate(diagnosis, cause, waiter->function, waiter->site->source,
		       (struct code_ref){ waiter->site->dso, waiter->site->address });
	cause->command = command_for(diagnosis, "lock report", lock_row__is_idle(row) ? "-Y" : NULL,
				     row->type);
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
	const char *place = !knows_holder ? NULL
			    : activity->source
				    ? TEXT(diagnosis, "%s (%s)",
					   brief(diagnosis, activity->function), activity->source)
				    : brief(diagnosis, activity->function);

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

/* A thread that was kept from its CPU is late through no fault of the program's. */
static double without_preemption(const struct diagnosis *diagnosis, double imbalance_ns)
{
	return MAX(imbalance_ns - diagnosis->idle.taken_ns, 0);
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
	locate(diagnosis, cause, cause->function, vector__last(&frames)->source,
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
	return lacks_cpus(diagnosis) &&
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
			ns = without_preemption(diagnosis, ns);
		if (lock_row__is_caused_by_recording(row) || is_futex_lock(diagnosis, row) ||
		    (row != diagnosis->hidden_limit &&
		     share_of(diagnosis, ns) < (is_lock ? least_lock : LEAST_IDLENESS)))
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

static bool has_lock_cause(const struct diagnosis *diagnosis)
{
	vector__for_each(cause, &diagnosis->causes) {
		if (cause->kind == kind_names[CAUSE_OF_LOCK])
			return true;
	}
	return false;
}

static const char *name_of_finding(struct diagnosis *diagnosis, const struct finding *finding)
{
	AUTO_STRBUF name = { 0 };

	strbuf__puts(&name, finding->object);
	for (size_t i = 0; i < MIN(finding->members.count, 4); i++)
		strbuf__printf(&name, "%s%s", i ? ", " : ": ", finding->members.items[i]);
	return TEXT(diagnosis, "%s", name.bytes);
}

static void add_sharing(struct diagnosis *diagnosis)
{
	const struct time_budget *budget = &diagnosis->profile.budget;
	bool has_lock = has_lock_cause(diagnosis);

	vector__for_each(finding, &diagnosis->sharing.findings.list) {
		double ns =
			finding->percent / 100 * (double)(budget->running_ns + budget->spinning_ns);
		const struct member_use *use = finding->uses.items;

		/* The traffic on a lock's own word is part of that lock's cost. */
		if (finding->cost <= COST_UNPROVEN || share_of(diagnosis, ns) < LEAST_CONTENTION ||
		    (has_lock && finding->kind != FALSE_SHARING &&
		     (!strcmp(finding->remedy.cause, "lock") ||
		      function__has_word(use->function, "lock"))))
			continue;

		struct scaling_cause *cause =
			add_cause(diagnosis,
				  finding->kind == FALSE_SHARING ? CAUSE_OF_FALSE_SHARING
								 : CAUSE_OF_TRUE_SHARING,
				  name_of_finding(diagnosis, finding), ns);

		locate(diagnosis, cause, use->function, use->line, use->code);
		cause->remedy = finding->remedy.text;
		cause->command = command_for(diagnosis, "c2c report", NULL, NULL);
	}
}

static void add_phase(struct diagnosis *diagnosis, const struct phase *phase)
{
	const struct stack_frame *frame = &phase->frame;

	if (share_of(diagnosis, phase->ns) < LEAST_IDLENESS)
		return;

	const char *function = phase->function ?: "[unknown]";
	struct scaling_cause *cause =
		add_cause(diagnosis, phase->is_serial ? CAUSE_OF_SERIAL : CAUSE_OF_IMBALANCE,
			  phase->functions ?: function, phase->ns);

	locate(diagnosis, cause, phase->function, frame->source,
	       (struct code_ref){ frame->dso, frame->address });
	cause->remedy = TEXT(
		diagnosis,
		phase->is_serial
			? "Only one thread runs %s while the others have nothing to do, so divide that work among them, overlap it with theirs, or make it faster."
			: "Some threads are still in %s when the others have run out of work, so hand it out in smaller pieces.",
		brief(diagnosis, function));
	cause->command = command_for(diagnosis, "report --sort tid,symbol", NULL, NULL);
}

/* More CPUs would only lengthen the queue at a lock, or waste more time on a shared line. */
static void add_shortage(struct diagnosis *diagnosis)
{
	const struct time_budget *budget = &diagnosis->profile.budget;
	double others = 0;

	vector__for_each(cause, &diagnosis->causes)
		others += cause->percent;
	if (!lacks_cpus(diagnosis))
		return;
	diagnosis->also_lacks_cpus = others >= MOST_BESIDE_SHORTAGE || diagnosis->hidden_limit;
	if (diagnosis->also_lacks_cpus)
		return;

	struct phase busiest = phases__busiest(&diagnosis->history, &diagnosis->input->namer);
	struct scaling_cause *cause = add_cause(
		diagnosis, CAUSE_OF_CPU_SHORTAGE,
		TEXT(diagnosis, "%.1f threads had work, on average",
		     (double)(budget->running_ns + budget->spinning_ns + budget->runnable_ns) /
			     (double)budget->wall_ns),
		(double)budget->runnable_ns);

	locate(diagnosis, cause, busiest.function, busiest.frame.source,
	       (struct code_ref){ busiest.frame.dso, busiest.frame.address });
	cause->remedy =
		"Threads waited for a CPU, so give the program more CPUs or stop what else runs on them; more threads will not help.";
	cause->command = command_for(diagnosis, "report", NULL, NULL);
}

static int compare_causes(const void *left, const void *right)
{
	const struct scaling_cause *a = left, *b = right;

	return ORDER_BY(COMPARE(b->cost_ns, a->cost_ns), strcmp(a->name, b->name));
}

void diagnosis__find_causes(struct diagnosis *diagnosis)
{
	struct phases phases;

	if (diagnosis->profile.budget.wall_ns < SHORTEST_DIAGNOSED_NS)
		return;
	phases__find(&phases, &diagnosis->idle, &diagnosis->history, &diagnosis->input->namer);
	phases.uneven.ns = without_preemption(diagnosis, phases.uneven.ns);
	diagnosis->hidden_limit = find_hidden_limit(diagnosis);
	add_waits(diagnosis, &diagnosis->locks.rows);
	add_waits(diagnosis, &diagnosis->locks.idle);
	add_sharing(diagnosis);
	add_phase(diagnosis, &phases.serial);
	add_phase(diagnosis, &phases.uneven);
	add_shortage(diagnosis);
	vector__sort(&diagnosis->causes, compare_causes);
	diagnosis->causes.count = MIN(diagnosis->causes.count, (size_t)MOST_CAUSES);
}
