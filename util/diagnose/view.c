// SPDX-License-Identifier: GPL-2.0-only
/* A diagnosis as a view: one screen of text, and the same as data. */
#include "base/digits.h"
#include "base/long_names.h"
#include "diagnose/causes.h"
#include "lock/budget_view.h"
#include "lock/lock_stacks.h"
#include "lock/recording_cost.h"

enum {
	NAME_WIDTH = 60,
};

#define AT(member) offsetof(struct scaling_cause, member)

/* clang-format off */
static const struct column cause_columns[] = {
	{ "cost_ns", "CPU time", CELL_NANOSECONDS, ROLE_MEASURE, AT(cost_ns), 10, "that it wasted or left unused" },
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, AT(percent), 7, "that, of the CPU time that the program could have used" },
	{ "kind", "kind", CELL_TEXT, ROLE_KEY, AT(kind_name), -1,
	  "lock, false-sharing, true-sharing, serial, imbalance, cpu-shortage or io" },
	{ "name", "name", CELL_TEXT, ROLE_NAME, AT(name), -1, "the lock, the object or the function" },
	{ "source", "source", CELL_TEXT, ROLE_LABEL, AT(source), -1, "the program's own line" },
	{ "wait_ns", NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 0, "how long threads waited for it" },
	{ "estimated_ns", NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(estimated_ns), 0, "the part of that which is an estimate" },
	{ "function", NULL, CELL_TEXT, ROLE_LABEL, AT(function), 0, "that line's function" },
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, AT(file), 0, "the path of its file" },
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, AT(line), 0, "its number" },
	{ "remedy", NULL, CELL_TEXT, ROLE_LABEL, AT(remedy), 0, "what to try" },
	{ "command", NULL, CELL_TEXT, ROLE_LABEL, AT(command), 0, "that shows the detail" },
};
/* clang-format on */

struct diagnosis_summary {
	const char *outcome;
	double busy_cpus;
	u64 usable_cpus;
	double sharing_coverage_percent;
};

static const struct column summary_columns[] = {
	{ "outcome", NULL, CELL_TEXT, ROLE_LABEL, offsetof(struct diagnosis_summary, outcome), 0,
	  "found, not-found or inconclusive" },
	{ "busy_cpus", NULL, CELL_PERCENT, ROLE_MEASURE,
	  offsetof(struct diagnosis_summary, busy_cpus), 0,
	  "a number: how many CPUs the program kept busy, on average" },
	{ "usable_cpus", NULL, CELL_COUNT, ROLE_MEASURE,
	  offsetof(struct diagnosis_summary, usable_cpus), 0, "how many it could have used" },
	{ "sharing_coverage_percent", NULL, CELL_PERCENT, ROLE_MEASURE,
	  offsetof(struct diagnosis_summary, sharing_coverage_percent), 0,
	  "how much of the CPU time was examined for sharing" },
};

typedef VECTOR(const char *) line_vector;

#define SAY(lines, view, ...) vector__push(lines, arena__printf(&(view)->arena, __VA_ARGS__))

static double busy_cpus(const struct diagnosis *diagnosis)
{
	const struct time_budget *budget = &diagnosis->profile.budget;

	return (double)time_budget__on_cpu(budget) / (double)MAX(budget->wall_ns, 1);
}

/* Turns a share of the CPU time that was used into a share of what could have been used. */
static double share_of_capacity(const struct diagnosis *diagnosis, double percent)
{
	return percent * busy_cpus(diagnosis) / (double)MAX(diagnosis->idle.capacity, 1);
}

/* The recorder runs its timer only in short windows while threads switch very often. */
static double timed_percent(const struct diagnosis *diagnosis)
{
	const struct evidence *evidence = &diagnosis->sharing.evidence;

	return MIN(percent_of(coverage__total(&evidence->coverage) * evidence->period_ns,
			      time_budget__on_cpu(&diagnosis->profile.budget)),
		   100.0);
}

static bool was_timed_in_windows(const struct diagnosis *diagnosis)
{
	return diagnosis->sharing.evidence.samples &&
	       timed_percent(diagnosis) < LEAST_TIMED_PERCENT;
}

/* Whether a cause may hide in the time that could not be examined for sharing. */
static bool may_hide_sharing(const struct diagnosis *diagnosis)
{
	const struct coverage *coverage = &diagnosis->sharing.evidence.coverage;

	if (!diagnosis->sharing.evidence.samples || !coverage__doubt(coverage))
		return false;
	return busy_cpus(diagnosis) > 1 ||
	       share_of_capacity(diagnosis, coverage__hidden_percent(coverage)) >=
		       LEAST_CONTENTION_PERCENT;
}

/* Returns why sharing may have been missed, or NULL. */
static const char *find_sharing_doubt(const struct diagnosis *diagnosis)
{
	const struct findings *findings = &diagnosis->sharing.findings;
	double unproven = 0;

	if (!diagnosis->sharing.has_findings)
		return "the recording has no samples for sharing";
	vector__for_each(finding, &findings->list)
		unproven += finding->cost == COST_UNPROVEN ? finding->percent : 0;
	if (unproven >= NOTABLE_UNPROVEN_PERCENT &&
	    share_of_capacity(diagnosis, unproven) >= LEAST_CONTENTION_PERCENT)
		return "threads share a cache line, but its cost is unproven (see 'perfline c2c record --measure')";

	/* Threads that seldom run side by side can lose little to sharing. */
	return busy_cpus(diagnosis) > 1 || may_hide_sharing(diagnosis) ? findings__doubt(findings)
								       : NULL;
}

/* Whether a quota explains more of the CPU time that the program did not get than others do. */
static bool was_mostly_throttled(const struct diagnosis *diagnosis)
{
	double throttled_ns = (double)diagnosis->profile.budget.throttled_ns;

	return throttled_ns > diagnosis->idle.taken_ns - throttled_ns;
}

/* Returns why runnable threads did not get the CPUs that count as usable. */
static const char *explain_missing_cpus(const struct diagnosis *diagnosis)
{
	const struct execution_limits *limits = &diagnosis->profile.execution.limits;

	if (was_mostly_throttled(diagnosis))
		return "its cgroup's quota stopped it for much of the time";
	if (limits->has_changed)
		return "its affinity changed during the run; report on each part with --time";
	return limits->are_recorded
		       ? "other programs took much of the CPU time"
		       : "other programs, or limits that this recording lacks, kept it from the CPUs";
}

/* Returns why a cause may have been missed, or NULL. */
static const char *find_doubt(const struct diagnosis *diagnosis)
{
	const char *omission = env__doubt(&diagnosis->input->session->data->env);

	if (omission)
		return omission;
	if (diagnosis->profile.budget.wall_ns < SHORTEST_DIAGNOSED_NS)
		return "the run was too short";
	if (diagnosis->lock_doubt)
		return diagnosis->lock_doubt;
	if (diagnosis__has_unknown_time(diagnosis))
		return "some waits are not understood";
	if (percent_of(whole_ns(diagnosis->idle.taken_ns), diagnosis__capacity_ns(diagnosis)) >=
	    MOST_TAKEN_PERCENT)
		return explain_missing_cpus(diagnosis);
	return find_sharing_doubt(diagnosis);
}

/* Where a cause was found, the next step is that cause's remedy. */
static void add_sharing_coverage(const struct diagnosis *diagnosis, line_vector *lines,
				 struct view *view)
{
	const struct coverage *coverage = &diagnosis->sharing.evidence.coverage;
	AUTO_STRBUF text = { 0 };

	coverage__describe(coverage, "the CPU time for sharing", &text);
	SAY(lines, view, "%s", text.bytes);
	if (!diagnosis->causes.count)
		vector__push(lines, coverage__remedy(coverage));
}

static void add_verdict(const struct diagnosis *diagnosis, line_vector *lines, struct view *view)
{
	const struct scaling_cause *worst = diagnosis->causes.items;
	const char *doubt = find_doubt(diagnosis);
	u64 asleep_ns = whole_ns(diagnosis->idle.asleep_ns);

	if (worst)
		SAY(lines, view, "The chief cause is %s: %s.", worst->kind_name,
		    name__shortened(worst->name, NAME_WIDTH, &view->arena));
	if (diagnosis->also_lacks_cpus)
		SAY(lines, view,
		    "Threads also waited for a CPU, but more CPUs would not remove that cause.");
	if (doubt)
		SAY(lines, view,
		    worst ? "There may be others: %s." : "Could not tell what limits it: %s.",
		    doubt);
	else if (!worst)
		SAY(lines, view, "No lock, sharing, serial phase, imbalance or I/O holds it back.");
	if (diagnosis__has_unknown_time(diagnosis))
		SAY(lines, view,
		    "For %.0f%% of the CPU time that it could have used, threads slept for unknown reasons.",
		    diagnosis__share(diagnosis, diagnosis->idle.unknown_ns));
	if (!worst &&
	    percent_of(asleep_ns, diagnosis__capacity_ns(diagnosis)) >= NOTABLE_ASLEEP_PERCENT)
		SAY(lines, view,
		    "For %.0f%% of the time all its threads slept, on timers or for want of work.",
		    percent_of(asleep_ns, diagnosis__capacity_ns(diagnosis)));
}

static void add_limits(const struct execution *execution, line_vector *lines, struct view *view)
{
	const struct execution_limits *limits = &execution->limits;
	u32 online = execution->session->data->env.cpus_online;
	AUTO_STRBUF throttled = { 0 };

	if (limits->allowed_cpus < online)
		SAY(lines, view, "Its affinity allowed it %u of the machine's %u CPUs.",
		    limits->allowed_cpus, online);
	digits__duration(&throttled, limits->throttled_ns);
	if (limits->quota_cpus && limits->quota_cpus < limits->allowed_cpus)
		SAY(lines, view,
		    "Its cgroup has a quota of %.2f CPUs, and was throttled for %s, summed over the CPUs.",
		    limits->quota_cpus, throttled.bytes);
}

static void add_conclusion(const struct diagnosis *diagnosis, enum diagnosis_audience audience,
			   struct view *view)
{
	const struct time_budget *budget = &diagnosis->profile.budget;
	const struct idle_cpus *idle = &diagnosis->idle;
	AUTO_FREE line_vector lines = { 0 };

	SAY(&lines, view, "The program kept %.2f of %" PRIu64 " CPU%s busy%s.",
	    busy_cpus(diagnosis), idle->usable, plural(idle->usable),
	    idle->capacity < idle->usable
		    ? arena__printf(&view->arena, ", and had threads for %" PRIu64, idle->capacity)
		    : "");
	add_limits(&diagnosis->profile.execution, &lines, view);
	add_verdict(diagnosis, &lines, view);
	if (may_hide_sharing(diagnosis))
		add_sharing_coverage(diagnosis, &lines, view);
	if (was_timed_in_windows(diagnosis) && !diagnosis->causes.count)
		SAY(&lines, view,
		    "Sharing was looked for in windows, which had %.0f%% of the CPU time. 'perfline c2c record' looks at all of it.",
		    timed_percent(diagnosis));
	if (diagnosis->profile.totals.stuck.count && diagnosis->lock_doubt)
		SAY(&lines, view,
		    "'perfline lock report' shows the waits that never ended, and any deadlock.");
	if (diagnosis->profile.execution.is_polled)
		SAY(&lines, view,
		    "Waits are estimates, from /proc. Wakers, the kernel's code and most of its locks need root.");
	else if (audience != FOR_TEXT_AND_DATA && budget->estimated_wait_ns)
		SAY(&lines, view,
		    "Only %.1f%% of the sleeps have stacks. What the others were for is estimated from those.",
		    percent_of(budget->sleeps_with_stack, budget->sleeps));
	if (budget->wall_ns >= SHORTEST_DIAGNOSED_NS &&
	    recording_cost__percent(budget) >= NOTABLE_RECORDING_PERCENT)
		vector__push(&lines, recording_cost__describe(budget, &view->arena));
	view__add_prose(view, "conclusion", NULL, lines.items, lines.count);
}

static void tell(const struct scaling_cause *cause, size_t rank, struct view *view)
{
	AUTO_FREE line_vector lines = { 0 };
	AUTO_STRBUF cost = { 0 };

	digits__duration(&cost, cause->cost_ns);
	SAY(&lines, view, "%zu. %s: %s", rank, cause->kind_name, cause->name);
	strbuf__puts(&cost, " of CPU time");
	if (cause->percent <= 100)
		strbuf__printf(&cost, ", %.0f%% of what the program could have used",
			       cause->percent);
	if (cause->wait_ns != CELL_ABSENT) {
		strbuf__puts(&cost, "; threads waited ");
		digits__duration(&cost, cause->wait_ns);
		if (cause->estimated_ns)
			strbuf__printf(&cost, " (%.0f%% estimated)",
				       percent_of(cause->estimated_ns, cause->wait_ns));
	}
	SAY(&lines, view, "   Cost:    %s", cost.bytes);
	if (cause->function)
		SAY(&lines, view, "   Where:   %s%s%s%s", cause->source ?: "",
		    cause->source ? " in " : "", cause->function,
		    cause->source ? "" : " (a line takes debug information)");
	SAY(&lines, view, "   Remedy:  %s", cause->remedy);
	SAY(&lines, view, "   Detail:  %s", cause->command);
	view__add_prose(view, NULL, NULL, lines.items, lines.count);
}

static bool code_of_cause(void *context UNUSED, const void *cause, struct code_ref *code)
{
	*code = ((const struct scaling_cause *)cause)->code;
	return code->binary;
}

static struct error *open_cause(void *context UNUSED, const void *row, struct view *detail)
{
	const struct scaling_cause *cause = row;
	const char *lines[] = { cause->remedy, cause->command };

	view__add_prose(detail, "advice", "Remedy, and the command for the detail", lines,
			ARRAY_SIZE(lines));
	return NULL;
}

void diagnosis__view(struct diagnosis *diagnosis, enum diagnosis_audience audience,
		     struct view *view)
{
	struct diagnosis_summary *summary = arena__new(&view->arena, struct diagnosis_summary, 1);
	const struct coverage *coverage = &diagnosis->sharing.evidence.coverage;
	struct section budget = time_budget__table(&diagnosis->profile.budget, view);
	struct section causes = {
		.name = "causes",
		.data_only = audience == FOR_TEXT_AND_DATA,
		SECTION_COLUMNS(cause_columns),
		SECTION_ROWS(diagnosis->causes.items, diagnosis->causes.count),
		.open = audience == FOR_BROWSER ? open_cause : NULL,
		.code = code_of_cause,
	};

	add_conclusion(diagnosis, audience, view);
	view__add(view, &causes);
	budget.text_only = audience == FOR_TEXT_AND_DATA;
	budget.name = "thread_time";
	view__add(view, &budget);
	vector__for_each(cause, &diagnosis->causes)
		tell(cause, (size_t)(cause - diagnosis->causes.items) + 1, view);
	budget = time_budget__data(&diagnosis->profile.budget);
	view__add(view, &budget);
	*summary = (struct diagnosis_summary){
		diagnosis->causes.count ? "found"
		: find_doubt(diagnosis) ? "inconclusive"
					: "not-found",
		busy_cpus(diagnosis), diagnosis->idle.usable,
		coverage__percent(coverage) *
			(was_timed_in_windows(diagnosis) ? timed_percent(diagnosis) / 100 : 1)
	};
	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "summary",
					   .data_only = true,
					   .is_top_level = true,
					   SECTION_COLUMNS(summary_columns),
					   SECTION_ROWS(summary, 1) });
	coverage__view(coverage, view);
	lock_summary__add_stacks(&diagnosis->locks, view);
}
