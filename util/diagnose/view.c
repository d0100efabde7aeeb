// SPDX-License-Identifier: GPL-2.0-only
/* A diagnosis as a view: one screen of text, and the same as data. */
#include "base/digits.h"
#include "diagnose/sections.h"
#include "lock/budget_view.h"
#include "lock/lock_stacks.h"

#define AT(member) offsetof(struct scaling_cause, member)

/* clang-format off */
static const struct column cause_columns[] = {
	{ "gain_percent", "gain", CELL_PERCENT, ROLE_MEASURE, AT(gain_percent), 7, "the share of the wall time that removing it would save" },
	{ "cost_ns", "CPU time", CELL_NANOSECONDS, ROLE_MEASURE, AT(cost_ns), 10, "that it wasted or left unused" },
	{ "percent", NULL, CELL_PERCENT, ROLE_MEASURE, AT(percent), 7, "that, of the CPU time that the program could have used" },
	{ "kind", "kind", CELL_TEXT, ROLE_KEY, AT(kind_name), -1, "such as lock, false-sharing, serial or imbalance" },
	{ "name", "name", CELL_TEXT, ROLE_NAME, AT(name), -1, "the lock, the object or the function" },
	{ "source", "source", CELL_TEXT, ROLE_LABEL, AT(source), -1, "the program's own line" },
	{ "call", "call", CELL_TEXT, ROLE_LABEL, AT(call), -1, "the library function that this line calls" },
	{ "process", "process", CELL_TEXT, ROLE_LABEL, AT(process), -1, "its short command line" },
	{ "estimated", NULL, CELL_FLAG, ROLE_LABEL, AT(is_estimated), 0, "whether the gain rests on samples or on inferred wake-ups" },
	{ "gain_cpus", NULL, CELL_COUNT, ROLE_LABEL, AT(gain_cpus), 0, "the CPUs on which it has that gain, if those are not the run's" },
	{ "wait_ns", NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 0, "how long threads waited for it" },
	{ "estimated_ns", NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(estimated_ns), 0, "the part of that which is an estimate" },
	{ "function", NULL, CELL_TEXT, ROLE_LABEL, AT(function), 0, "that line's function" },
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, AT(file), 0, "the path of its file" },
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, AT(line), 0, "its number" },
	{ "remedy", NULL, CELL_TEXT, ROLE_LABEL, AT(remedy), 0, "what to try" },
	{ "command", NULL, CELL_TEXT, ROLE_LABEL, AT(command), 0, "that shows the detail" },
};
/* clang-format on */

const char *rough_time(double ns, struct view *view)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && ns >= 999.5; unit++)
		ns /= 1000;
	return arena__printf(&view->arena, "%.*f %s", ns < 9.95 && unit, ns, units[unit]);
}

static const char *describe_gain(const struct diagnosis *diagnosis,
				 const struct scaling_cause *cause, struct view *view)
{
	double wall_ns = (double)diagnosis->profile.budget.wall_ns,
	       left = 1 - cause->gain_percent / 100;
	const char *mark = cause->is_estimated ? ", by estimate" : "";

	if (cause->gain_cpus != CELL_ABSENT)
		return arena__printf(&view->arena,
				     "It costs little while the CPUs are full. On %" PRIu64
				     ", fixing it would save about %.0f%% of the time%s.",
				     cause->gain_cpus, cause->gain_percent, mark);
	if (diagnosis->replay.is_open_ended && left < 0.01)
		return "It gets next to nothing done until this is fixed.";
	if (diagnosis->replay.is_open_ended)
		return arena__printf(
			&view->arena,
			"Fixing this would let it do about %.1f times as much work in the same time%s.",
			1 / left, mark);
	return arena__printf(&view->arena, "Fixing this would take the run from %s to about %s%s.",
			     rough_time(wall_ns, view), rough_time(wall_ns * left, view), mark);
}

static const char *describe_cost(const struct scaling_cause *cause, struct view *view)
{
	AUTO_STRBUF cost = { 0 };

	digits__duration(&cost, cause->cost_ns);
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
	return arena__strdup(&view->arena, cost.bytes);
}

/*
 * Returns "localtime_r at server.c:20 in serve takes glibc's tzset_lock", or as much of that as is
 * known.
 */
static const char *describe_place(struct diagnosis *diagnosis, const struct scaling_cause *cause,
				  struct view *view)
{
	AUTO_STRBUF place = { 0 };

	if (cause->call)
		strbuf__printf(&place, "%s %s ", cause->call, cause->source ? "at" : "in");
	if (cause->source)
		strbuf__printf(&place, "%s%s", cause->source, cause->function ? " in " : "");
	strbuf__puts(&place, cause->function ?: "");
	if (cause->deed)
		strbuf__printf(&place, " %s", cause->deed);
	if (cause->process && (!cause->source || diagnosis__has_stages(diagnosis)))
		strbuf__printf(&place, "%sthe process %s", place.length ? ", in " : "",
			       diagnosis__brief_process(diagnosis, cause->process));
	if (!cause->source && place.length)
		strbuf__puts(&place, " (a line takes debug information)");
	return place.length ? arena__strdup(&view->arena, place.bytes) : NULL;
}

static void tell(struct diagnosis *diagnosis, const struct scaling_cause *cause, struct view *view)
{
	const char *place = describe_place(diagnosis, cause, view);
	AUTO_FREE line_vector lines = { 0 };

	SAY(&lines, view, "%td. %s: %s", cause - diagnosis->causes.items + 1, cause->kind_name,
	    cause->name);
	SAY(&lines, view, "   Gain:    %s", describe_gain(diagnosis, cause, view));
	SAY(&lines, view, "   Cost:    %s", describe_cost(cause, view));
	if (place)
		SAY(&lines, view, "   Where:   %s", place);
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
	struct section budget = time_budget__table(&diagnosis->profile.budget, view);
	struct section causes = {
		.name = "causes",
		.data_only = audience == FOR_TEXT_AND_DATA,
		SECTION_COLUMNS(cause_columns),
		SECTION_ROWS(diagnosis->causes.items, diagnosis->causes.count),
		.open = audience == FOR_BROWSER ? open_cause : NULL,
		.code = code_of_cause,
	};

	diagnosis__view_conclusion(diagnosis, audience, view);
	view__add(view, &causes);
	budget.text_only = audience == FOR_TEXT_AND_DATA;
	budget.name = "thread_time";
	view__add(view, &budget);
	vector__for_each(cause, &diagnosis->causes)
		tell(diagnosis, cause, view);
	diagnosis__view_path(diagnosis, view);
	diagnosis__view_forecast(diagnosis, audience, view);
	budget = time_budget__data(&diagnosis->profile.budget);
	view__add(view, &budget);
	diagnosis__view_summary(diagnosis, view);
	lock_summary__add_stacks(&diagnosis->locks, view);
}
