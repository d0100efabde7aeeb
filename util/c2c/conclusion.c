// SPDX-License-Identifier: GPL-2.0-only
/* Says what the report found, how much of the program it examined, and what was measured. */
#include "c2c/findings.h"

#include <math.h>

#include "c2c/thresholds.h"

/* Threads that took turns on one CPU shared nothing there, but might on several. */
static bool lacked_cpus(const struct evidence *evidence)
{
	return evidence->timer.cpu_changes < FEWEST_TURNS &&
	       evidence->timer.interleaved >= FEWEST_TURNS;
}

static bool lacks_coverage(const struct evidence *evidence)
{
	return evidence->samples && coverage__doubt(&evidence->coverage);
}

static const char *omission_of(const struct evidence *evidence)
{
	return env__doubt(&evidence->input->session->data->env);
}

const char *findings__doubt(const struct findings *findings)
{
	const struct evidence *evidence = findings->evidence;

	if (omission_of(evidence))
		return omission_of(evidence);
	if (lacks_coverage(evidence))
		return coverage__doubt(&evidence->coverage);
	if (findings__count_upheld(findings))
		return NULL;
	if (evidence->samples < FEWEST_JUDGED_SAMPLES)
		return "there are too few samples";
	return lacked_cpus(evidence) ? "all threads ran on one CPU" : NULL;
}

static const char *verdict_of(const struct findings *findings, struct arena *arena)
{
	const struct evidence *evidence = findings->evidence;
	const char *doubt = findings__doubt(findings);
	size_t count = findings__count_upheld(findings);

	if (count)
		return arena__printf(arena, "Found %zu case%s of sharing%s%s.", count,
				     plural(count), doubt ? ", but " : "", doubt ?: "");
	if (doubt)
		return arena__printf(arena, "Could not tell whether anything is shared: %s.",
				     doubt);
	if (findings->list.count)
		return "Found no sharing that costs time: the measurement contradicts what the samples suggest.";
	if (evidence->is_timed && evidence->timer.parallel < FEWEST_PARALLEL_SAMPLES)
		return "Found no sharing: no two threads were seen to run at the same time.";
	return "Found no sharing that is worth a look.";
}

static const char *next_step(const struct evidence *evidence)
{
	if (lacks_coverage(evidence))
		return coverage__remedy(&evidence->coverage);
	return evidence->samples < FEWEST_JUDGED_SAMPLES
		       ? "Record for longer, or with a higher -F."
		       : "Record where the threads can run side by side.";
}

static bool excludes_kernel(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (!evsel__is_dummy(*evsel) && !(*evsel)->attr.exclude_kernel)
			return false;
	}
	return true;
}

/* Returns NULL if nothing was to be measured. */
static const char *describe_measurement(const struct measurement *measurement, struct arena *arena)
{
	if (measurement->decline)
		return arena__printf(arena, "The cost was not measured, because %s.",
				     measurement->decline);
	if (isnan(measurement->slowdown))
		return NULL;
	return arena__printf(
		arena,
		"Measured: the work took %.2f times as much CPU time in parallel as on one CPU.",
		measurement->slowdown);
}

void findings__add_conclusion(const struct findings *findings, struct view *view)
{
	const struct evidence *evidence = findings->evidence;
	AUTO_STRBUF coverage = { 0 };

	coverage__describe(&evidence->coverage,
			   evidence->is_timed ? "the CPU time"
			   : excludes_kernel(&evidence->input->session->data->evlist)
				   ? "the memory samples, which are of user space alone"
				   : "the memory samples",
			   &coverage);

	const char *measured = describe_measurement(&findings->measurement, &view->arena);
	AUTO_VECTOR(const char *) lines = { 0 };

	vector__push(&lines, verdict_of(findings, &view->arena));
	vector__push(&lines, arena__strdup(&view->arena, coverage.bytes));
	if (findings->scheduler_percent >= 1)
		vector__push(
			&lines,
			arena__printf(
				&view->arena,
				"%.1f%% went to sharing within the task scheduler's own barriers and queues; larger tasks or fewer barriers reduce that.",
				findings->scheduler_percent));
	if (measured)
		vector__push(&lines, measured);
	if (findings__doubt(findings) && !omission_of(evidence))
		vector__push(&lines, next_step(evidence));
	view__add_prose(view, "conclusion", NULL, lines.items, lines.count);
}

struct summary_row {
	const char *outcome;
	double coverage_percent;
	struct measurement measurement;
};

void findings__add_summary(const struct findings *findings, struct view *view)
{
	static const struct column columns[] = {
		{ "outcome", NULL, CELL_TEXT, ROLE_LABEL, offsetof(struct summary_row, outcome), 0,
		  "found, not-found or inconclusive" },
		{ "coverage_percent", NULL, CELL_PERCENT, ROLE_MEASURE,
		  offsetof(struct summary_row, coverage_percent), 0,
		  "how much of the CPU time, or of the memory samples, was examined" },
		{ "measured_slowdown", NULL, CELL_PERCENT, ROLE_MEASURE,
		  offsetof(struct summary_row, measurement.slowdown), 0,
		  "a ratio: the CPU time in parallel over that on one CPU" },
		{ "not_measured_because", NULL, CELL_TEXT, ROLE_LABEL,
		  offsetof(struct summary_row, measurement.decline), 0,
		  "why --measure gave no figure" },
	};
	struct summary_row *row = arena__new(&view->arena, struct summary_row, 1);

	row->measurement = findings->measurement;
	row->outcome = findings__count_upheld(findings) ? "found"
		       : findings__doubt(findings)	? "inconclusive"
							: "not-found";
	row->coverage_percent = coverage__percent(&findings->evidence->coverage);
	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "summary",
					   .data_only = true,
					   .is_top_level = true,
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(row, 1) });
	coverage__view(&findings->evidence->coverage, view);
}
