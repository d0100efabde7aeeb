// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sentences at the top of the screen, and the outcome: what was found, and what was not seen.
 */
#include "base/digits.h"
#include "diagnose/sections.h"
#include "lock/recording_cost.h"

struct diagnosis_summary {
	const char *outcome;
	double busy_cpus;
	u64 usable_cpus;
	double sharing_coverage_percent, wake_up_percent, replayed_percent;
	const char *method, *measure;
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
	{ "wake_up_percent", NULL, CELL_PERCENT, ROLE_MEASURE,
	  offsetof(struct diagnosis_summary, wake_up_percent), 0,
	  "how many of the sleeps have a recorded wake-up" },
	{ "replayed_percent", NULL, CELL_PERCENT, ROLE_MEASURE,
	  offsetof(struct diagnosis_summary, replayed_percent), 0,
	  "how much of the run the replay had" },
	{ "method", NULL, CELL_TEXT, ROLE_LABEL, offsetof(struct diagnosis_summary, method), 0,
	  "tracepoints or polled" },
	{ "gain_in", NULL, CELL_TEXT, ROLE_LABEL, offsetof(struct diagnosis_summary, measure), 0,
	  "time, or work if the run had a set length" },
};

static double busy_cpus(const struct diagnosis *diagnosis)
{
	const struct time_budget *budget = &diagnosis->profile.budget;

	return (double)time_budget__on_cpu(budget) / (double)MAX(budget->wall_ns, 1);
}

/* Turns a share of the CPU time that was used into a share of what could have been used. */
static double share_of_capacity(const struct diagnosis *diagnosis, double percent)
{
	return percent * busy_cpus(diagnosis) / (double)MAX(diagnosis->replay.demand.capacity, 1);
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
		       LEAST_GAIN_PERCENT;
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
	    share_of_capacity(diagnosis, unproven) >= LEAST_GAIN_PERCENT)
		return "threads share a cache line, but its cost is unproven (see 'perfline c2c record --measure')";

	/* Threads that seldom run side by side can lose little to sharing. */
	return busy_cpus(diagnosis) > 1 || may_hide_sharing(diagnosis) ? findings__doubt(findings)
								       : NULL;
}

/* Returns why runnable threads did not get the CPUs that count as usable, or NULL if they did. */
static const char *explain_missing_cpus(const struct diagnosis *diagnosis)
{
	const struct execution_limits *limits = &diagnosis->profile.execution.limits;
	u64 withheld_ns = whole_ns(diagnosis->replay.demand.withheld_ns);
	u64 capacity_ns = diagnosis__capacity_ns(diagnosis);

	withheld_ns -= MIN(withheld_ns, limits->throttled_ns);
	if (percent_of(withheld_ns, capacity_ns) < MOST_TAKEN_PERCENT)
		return NULL;
	if (limits->has_changed)
		return "its affinity changed during the run; report on each part with --time";
	if (percent_of(limits->others_ns, capacity_ns) >= MOST_TAKEN_PERCENT)
		return "other programs took much of the CPU time";
	return "its threads waited for a CPU although one seemed free, as when some are bound to the same CPU";
}

static bool has_unknown_waits(const struct diagnosis *diagnosis)
{
	return diagnosis->unknown_gain_percent >= LEAST_GAIN_PERCENT;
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
	if (diagnosis->may_hide_yielding)
		return "threads spin while others wait for a CPU, and to see what their yielding costs takes root";
	if (has_unknown_waits(diagnosis))
		return "some waits are not understood";
	return explain_missing_cpus(diagnosis) ?: find_sharing_doubt(diagnosis);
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

static void add_headline(struct diagnosis *diagnosis, line_vector *lines, struct view *view)
{
	const struct scaling_cause *worst = diagnosis->causes.items;
	const char *name = diagnosis__brief(diagnosis, worst->name);
	const char *process = worst->process && diagnosis__has_stages(diagnosis)
				      ? diagnosis__brief_process(diagnosis, worst->process)
				      : NULL;

	if (process && !strstr(worst->name, process))
		SAY(lines, view, "The chief cause is %s: %s, in %s.", worst->kind_name, name,
		    process);
	else
		SAY(lines, view, "The chief cause is %s: %s.", worst->kind_name, name);
}

static void add_verdict(struct diagnosis *diagnosis, line_vector *lines, struct view *view)
{
	const struct scaling_cause *worst = diagnosis->causes.items;
	const char *doubt = find_doubt(diagnosis);
	double asleep_percent = percent_of(whole_ns(diagnosis->replay.demand.asleep_ns),
					   diagnosis->profile.budget.wall_ns);

	if (worst)
		add_headline(diagnosis, lines, view);
	if (diagnosis->also_lacks_cpus)
		SAY(lines, view,
		    "Threads also waited for a CPU, but more CPUs would not remove that cause.");
	if (doubt)
		SAY(lines, view,
		    worst ? "There may be others: %s." : "Could not tell what limits it: %s.",
		    doubt);
	else if (!worst)
		SAY(lines, view, "No lock, sharing, serial phase, imbalance or I/O holds it back.");
	if (has_unknown_waits(diagnosis))
		SAY(lines, view, "For about %.0f%% of the run, threads slept for unknown reasons.",
		    diagnosis->unknown_gain_percent);
	if (!worst && asleep_percent >= NOTABLE_ASLEEP_PERCENT)
		SAY(lines, view,
		    "For %.0f%% of the time all its threads slept, on timers or for want of work.",
		    asleep_percent);
}

static void add_replay_coverage(const struct diagnosis *diagnosis, line_vector *lines,
				struct view *view)
{
	const struct windows *windows = &diagnosis->replay.windows;

	if (!diagnosis->profile.execution.is_polled &&
	    windows__wake_up_percent(windows) < LEAST_WAKE_UPS_PERCENT)
		SAY(lines, view,
		    "Wake-ups were recorded for %.0f%% of the sleeps. Who ended the others is inferred.",
		    windows__wake_up_percent(windows));
	if (windows__kept_percent(windows) < 100)
		SAY(lines, view,
		    "The gains, the critical path and the forecast come from %zu windows, which have %.1f%% of the run.",
		    windows->list.count, windows__kept_percent(windows));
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

void diagnosis__view_conclusion(struct diagnosis *diagnosis, enum diagnosis_audience audience,
				struct view *view)
{
	const struct time_budget *budget = &diagnosis->profile.budget;
	u32 usable = diagnosis->profile.execution.limits.usable_cpus,
	    capacity = diagnosis->replay.demand.capacity;
	AUTO_FREE line_vector lines = { 0 };

	SAY(&lines, view, "The program kept %.2f of %u CPU%s busy%s.", busy_cpus(diagnosis), usable,
	    plural(usable),
	    capacity < usable ? arena__printf(&view->arena, ", and had threads for %u", capacity)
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
	add_replay_coverage(diagnosis, &lines, view);
	if (budget->wall_ns >= SHORTEST_DIAGNOSED_NS &&
	    recording_cost__percent(budget) >= NOTABLE_RECORDING_PERCENT)
		vector__push(&lines, recording_cost__describe(budget, &view->arena));
	view__add_prose(view, "conclusion", NULL, lines.items, lines.count);
}

void diagnosis__view_summary(const struct diagnosis *diagnosis, struct view *view)
{
	struct diagnosis_summary *summary = arena__new(&view->arena, struct diagnosis_summary, 1);
	const struct execution *execution = &diagnosis->profile.execution;
	const struct coverage *coverage = &diagnosis->sharing.evidence.coverage;

	*summary = (struct diagnosis_summary){
		diagnosis->causes.count ? "found"
		: find_doubt(diagnosis) ? "inconclusive"
					: "not-found",
		busy_cpus(diagnosis),
		execution->limits.usable_cpus,
		coverage__percent(coverage) *
			(was_timed_in_windows(diagnosis) ? timed_percent(diagnosis) / 100 : 1),
		windows__wake_up_percent(&diagnosis->replay.windows),
		windows__kept_percent(&diagnosis->replay.windows),
		execution->is_polled ? "polled" : "tracepoints",
		diagnosis->replay.is_open_ended ? "work" : "time",
	};
	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "summary",
					   .data_only = true,
					   .is_top_level = true,
					   SECTION_COLUMNS(summary_columns),
					   SECTION_ROWS(summary, 1) });
	coverage__view(coverage, view);
}
