// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/causes.h"

#include "base/long_names.h"
#include "base/shell.h"

enum {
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

double diagnosis__share(const struct diagnosis *diagnosis, double ns)
{
	return 100 * ns / (double)MAX(diagnosis__capacity_ns(diagnosis), 1);
}

bool diagnosis__has_unknown_time(const struct diagnosis *diagnosis)
{
	return diagnosis__share(diagnosis, diagnosis->idle.unknown_ns) >= LEAST_CONTENTION_PERCENT;
}

const char *diagnosis__brief(struct diagnosis *diagnosis, const char *name)
{
	return name__shortened(name, NAME_WIDTH, &diagnosis->arena);
}

const char *diagnosis__command(struct diagnosis *diagnosis, const char *words, const char *option,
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

struct scaling_cause *diagnosis__add_cause(struct diagnosis *diagnosis, enum cause_kind kind,
					   const char *name, double ns)
{
	vector__push(&diagnosis->causes,
		     (struct scaling_cause){ kind, kind_names[kind], name, .line = CELL_ABSENT,
					     .wait_ns = CELL_ABSENT, .estimated_ns = CELL_ABSENT,
					     .cost_ns = whole_ns(ns),
					     .percent = diagnosis__share(diagnosis, ns) });
	return vector__last(&diagnosis->causes);
}

void diagnosis__locate(struct diagnosis *diagnosis, struct scaling_cause *cause,
		       const char *function, struct source_line source, struct code_ref code)
{
	cause->function = function;
	cause->code = code;
	if (!source.file)
		return;
	cause->file = source.file;
	cause->line = source.line;
	cause->source = namer__line(&diagnosis->input->namer, source);
}

/* A thread that was kept from its CPU is late through no fault of the program's. */
double diagnosis__less_preemption(const struct diagnosis *diagnosis, double imbalance_ns)
{
	return MAX(imbalance_ns - diagnosis->idle.taken_ns, 0);
}

static bool has_lock_cause(const struct diagnosis *diagnosis)
{
	vector__for_each(cause, &diagnosis->causes) {
		if (cause->kind == CAUSE_OF_LOCK)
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
		double ns = finding->percent / 100 * (double)time_budget__on_cpu(budget);
		const struct member_use *use = finding->uses.items;

		/* The traffic on a lock's own word is part of that lock's cost. */
		if (finding->cost <= COST_UNPROVEN ||
		    diagnosis__share(diagnosis, ns) < LEAST_CONTENTION_PERCENT ||
		    (has_lock && finding->kind != FALSE_SHARING &&
		     (finding->remedy.is_for_lock || function__has_word(use->function, "lock"))))
			continue;

		struct scaling_cause *cause =
			diagnosis__add_cause(diagnosis,
					     finding->kind == FALSE_SHARING ? CAUSE_OF_FALSE_SHARING
									    : CAUSE_OF_TRUE_SHARING,
					     name_of_finding(diagnosis, finding), ns);

		diagnosis__locate(diagnosis, cause, use->function, use->line, use->code);
		cause->remedy = finding->remedy.text;
		cause->command = diagnosis__command(diagnosis, "c2c report", NULL, NULL);
	}
}

static void add_phase(struct diagnosis *diagnosis, const struct phase *phase)
{
	const struct stack_frame *frame = &phase->frame;

	if (diagnosis__share(diagnosis, phase->ns) < LEAST_IDLENESS_PERCENT)
		return;

	const char *function = phase->function ?: "[unknown]";
	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis, phase->is_serial ? CAUSE_OF_SERIAL : CAUSE_OF_IMBALANCE,
		phase->functions ?: function, phase->ns);

	diagnosis__locate(diagnosis, cause, phase->function, frame->source,
			  (struct code_ref){ frame->dso, frame->address });
	cause->remedy = TEXT(
		diagnosis,
		phase->is_serial
			? "Only one thread runs %s while the others have nothing to do, so divide that work among them, overlap it with theirs, or make it faster."
			: "Some threads are still in %s when the others have run out of work, so hand it out in smaller pieces.",
		diagnosis__brief(diagnosis, function));
	cause->command = diagnosis__command(diagnosis, "report --sort tid,symbol", NULL, NULL);
}

static const char *remedy_for_shortage(const struct execution_limits *limits)
{
	if (limits->throttled_ns && limits->quota_cpus && limits->quota_cpus < limits->allowed_cpus)
		return "Threads waited for a CPU while their cgroup was throttled, so raise its CPU quota; more threads will not help.";
	return "Threads waited for a CPU, so give the program more CPUs or stop what else runs on them; more threads will not help.";
}

/* More CPUs would only lengthen the queue at a lock, or waste more time on a shared line. */
static void add_shortage(struct diagnosis *diagnosis)
{
	const struct time_budget *budget = &diagnosis->profile.budget;
	double others = 0;

	vector__for_each(cause, &diagnosis->causes)
		others += cause->percent;
	if (!time_budget__lacks_cpus(&diagnosis->profile.budget))
		return;
	diagnosis->also_lacks_cpus =
		others >= MOST_BESIDE_SHORTAGE_PERCENT || diagnosis->hidden_limit;
	if (diagnosis->also_lacks_cpus)
		return;

	struct phase busiest = phases__busiest(&diagnosis->samples, &diagnosis->input->namer);
	struct scaling_cause *cause = diagnosis__add_cause(
		diagnosis, CAUSE_OF_CPU_SHORTAGE,
		TEXT(diagnosis, "%.1f threads had work, on average",
		     (double)(time_budget__on_cpu(budget) + budget->runnable_ns) /
			     (double)budget->wall_ns),
		(double)budget->runnable_ns);

	diagnosis__locate(diagnosis, cause, busiest.function, busiest.frame.source,
			  (struct code_ref){ busiest.frame.dso, busiest.frame.address });
	cause->remedy = remedy_for_shortage(&diagnosis->profile.execution.limits);
	cause->command = diagnosis__command(diagnosis, "report", NULL, NULL);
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
	phases__find(&phases, &diagnosis->idle, &diagnosis->samples, &diagnosis->input->namer);
	phases.uneven.ns = diagnosis__less_preemption(diagnosis, phases.uneven.ns);
	diagnosis__add_wait_causes(diagnosis);
	add_sharing(diagnosis);
	add_phase(diagnosis, &phases.serial);
	add_phase(diagnosis, &phases.uneven);
	add_shortage(diagnosis);
	vector__sort(&diagnosis->causes, compare_causes);
	diagnosis->causes.count = MIN(diagnosis->causes.count, (size_t)MOST_CAUSES);
}
