// SPDX-License-Identifier: GPL-2.0-only
/* perfline c2c: the cache lines that cores take from each other. */
#include "builtin/builtin.h"
#include "builtin/c2c/text.h"
#include "c2c/analysis.h"
#include "cli/baseline.h"
#include "cli/cross_links.h"
#include "cli/record_command.h"
#include "record/sources/allocations.h"
#include "record/sources/memory.h"

struct sharing_limit {
	bool is_set;
	double percent;
};

struct c2c_settings {
	struct reporting reporting;
	struct c2c_options tables;
	struct sharing_limit limit;
	struct record_command recording;
	struct memory_options memory;
	bool measures, skips_allocations;
};

static struct error *analyse(void *analysis, void *settings, struct analysis_input *input,
			     struct view *view)
{
	TRY(c2c_analysis__run(analysis, input, &((const struct c2c_settings *)settings)->tables));
	c2c_analysis__view(analysis, view);
	return NULL;
}

static void release(void *analysis)
{
	c2c_analysis__exit(analysis);
}

static const struct comparable_analysis comparable = { "c2c report", sizeof(struct c2c_analysis),
						       analyse, release };

static struct error *run_report(void *given, struct invocation *invocation)
{
	struct c2c_settings *settings = given;
	struct reporting *reporting = &settings->reporting;
	AUTO_ANALYSIS_INPUT input = { 0 };
	AUTO_C2C_ANALYSIS analysis = { 0 };
	AUTO_VIEW view = { 0 };

	if (settings->tables.only_statistics && settings->limit.is_set)
		return error__usage(
			"--stats makes no findings for --fail-above to judge; give one");
	if (reporting->baseline && (settings->tables.only_statistics || settings->limit.is_set))
		return error__usage(
			"--baseline compares findings; leave out --stats and --fail-above");
	reporting->prefers_browser = !settings->tables.only_statistics && !settings->limit.is_set;
	settings->tables.exports_stacks = reporting__exports_stacks(reporting);
	TRY(reporting__open(reporting, invocation, &input));
	if (reporting->baseline)
		return reporting__compare(reporting, invocation, &input, &comparable, settings);
	TRY(c2c_analysis__run(&analysis, &input, &settings->tables));

	const struct c2c_text text = { &analysis.tables.options,
				       c2c_analysis__view(&analysis, &view) };

	TRY(reporting__show_linked(reporting, &input, "c2c report", &view,
				   &(struct text_layout){ c2c_text__print, &text }));
	return settings->limit.is_set
		       ? c2c_analysis__check_limit(&analysis, settings->limit.percent)
		       : NULL;
}

static struct error *run_record(void *given, struct invocation *invocation)
{
	struct c2c_settings *settings = given;
	struct record_settings *recording = &settings->recording.settings;
	AUTO_SOURCES sources = { 0 };

	TRY(record_command__settle(&settings->recording, invocation));
	if (settings->measures && (!recording->command || record_settings__attaches(recording) ||
				   record_settings__is_system_wide(recording)))
		return error__usage(
			"--measure runs the command twice, and records only that; give a command, and no -a, -C, -p or -t");
	if (settings->measures && recording->output && !strcmp(recording->output, "-"))
		return error__usage(
			"--measure adds to the finished file, so it can't write a stream; give -o a file");
	if (settings->measures)
		settings->recording.control_sampler = memory_source(&settings->memory);
	recording->wants_whole_program = true;
	vector__push(&sources, memory_source(&settings->memory));
	if (!settings->skips_allocations)
		source_list__add_allocations(&sources, recording, invocation->notes);
	return record_command__run(&settings->recording, &sources, invocation);
}

static struct error *sharing_limit__parse(void *limit, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
		return error__usage("'%s' is not a percentage", text);
	*(struct sharing_limit *)limit = (struct sharing_limit){ true, percent };
	return NULL;
}

/* It takes the words of `report -g`, but has one layout. */
static struct error *parse_call_graph(void *is_shown, const char *text)
{
	struct graph_options graph;

	TRY(graph_options__parse(&graph, text));
	*(bool *)is_shown = graph.style != GRAPH_NONE;
	return NULL;
}

#define SETTING(member) offsetof(struct c2c_settings, member)

static const struct option_row record_options[] = {
	OPT_NUMBER('l', "ldlat", SETTING(memory.latency), "CYCLES",
		   "sample only loads that take this long (default: 30)"),
	OPT_FLAG('u', "all-user", SETTING(memory.only_user), "sample user space only"),
	OPT_FLAG('k', "all-kernel", SETTING(memory.only_kernel), "sample the kernel only"),
	OPT_FLAG(0, "timer", SETTING(memory.forces_timer),
		 "sample on a timer, even where the hardware can sample memory"),
	OPT_FLAG(0, "measure", SETTING(measures),
		 "run the command again on one CPU, to measure what running in parallel costs"),
	OPT_FLAG(0, "no-allocations", SETTING(skips_allocations),
		 "don't preload the tracer that tells where heap blocks were allocated"),
	OPT_INCLUDE(SETTING(recording), recording_options),
	OPT_END,
};

static const struct command record_subcommand = {
	.name = "record",
	.summary =
		"Sample the loads and stores of a command, running processes or the whole machine",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = record_options,
	.run = run_record,
};

static const struct option_row report_options[] = {
	OPT_INCLUDE(SETTING(reporting), reporting_options),
	OPT_INCLUDE(SETTING(reporting), baseline_options),
	OPT_FLAG(0, "stats", SETTING(tables.only_statistics),
		 "show the statistics, without the tables of lines"),
	OPT_CALLBACK(0, "fail-above", SETTING(limit), "PERCENT",
		     "exit 1 if false sharing with evidence of cost has a larger share",
		     sharing_limit__parse),
	OPT_CALLBACK('d', "display", SETTING(tables.display), "KIND",
		     "rank lines by tot, lcl or rmt HITMs, or by peer snoops", c2c_display__parse),
	OPT_CALLBACK('c', "coalesce", SETTING(tables.grouping), "KEYS",
		     "group each offset by pid, tid, iaddr or dso (default: iaddr)",
		     c2c_grouping__parse),
	OPT_COUNTER('N', "node-info", SETTING(tables.node_detail),
		    "show each node's shares; twice, its CPUs"),
	OPT_TRAILING('g', "call-graph", SETTING(tables.call_chains), "[WORDS]",
		     "show the call chains under each offset, unless WORDS is none",
		     parse_call_graph),
	OPT_STRING('k', "vmlinux", SETTING(reporting.input.session.symbols.vmlinux), "FILE",
		   "the recorded kernel, for its symbols and lines"),
	OPT_FLAG(0, "double-cl", SETTING(tables.double_lines),
		 "take each pair of adjacent lines as one"),
	OPT_FLAG(0, "full-symbols", SETTING(tables.full_symbols), "don't cut long names"),
	OPT_FLAG(0, "no-source", SETTING(tables.no_source), "leave source lines out of the tables"),
	OPT_FLAG(0, "show-all", SETTING(tables.show_all),
		 "show every shared line, however small its share"),
	OPT_REFUSED(0, "stitch-lbr", NULL),
	OPT_END,
};

static const struct command report_subcommand = {
	.name = "report",
	.summary = "Show the contended cache lines of a recording, and the code that uses them",
	.options = report_options,
	.run = run_report,
};

const struct command c2c_command = {
	.name = "c2c",
	.summary = "Find the cache lines that cores take from each other",
	.subcommands =
		(const struct command *const[]){ &record_subcommand, &report_subcommand, NULL },
	.settings_size = sizeof(struct c2c_settings),
};
