// SPDX-License-Identifier: GPL-2.0-only
/* perfline report: see Documentation/perfline-report.md. */
#include "builtin/builtin.h"
#include "builtin/report/header_text.h"
#include "builtin/report/stats_text.h"
#include "builtin/report/tasks_text.h"
#include "builtin/report/text.h"
#include "cli/baseline.h"
#include "cli/cross_links.h"
#include "report/report_view.h"
#include "report/tasks.h"

struct report_settings {
	struct reporting reporting;
	struct report_options report;
	const char *separator, *widths;
	bool stats, tasks, dumps, header, header_only;
};

static struct error *show_stats(const struct reporting *reporting, struct session *session,
				struct view *view)
{
	GUARD(stats__exit) struct stats stats = { 0 };

	TRY(stats__count(&stats, session));
	stats__add_to_view(&stats, view);
	return reporting__show(reporting, view, &(struct text_layout){ stats__print, &stats });
}

static struct error *analyse(void *report, void *options, struct analysis_input *input,
			     struct view *view)
{
	TRY(report__build(report, input, options));
	report__add_to_view(report, view);
	return NULL;
}

static void release(void *report)
{
	report__exit(report);
}

static const struct comparable_analysis comparable = { "report", sizeof(struct report), analyse,
						       release };

struct error *samples__export(const struct reporting *reporting,
			      const struct invocation *invocation, struct analysis_input *input,
			      struct report_options *options)
{
	AUTO_REPORT report = { 0 };
	AUTO_VIEW view = { 0 };

	if (reporting->baseline)
		return reporting__compare(reporting, invocation, input, &comparable, options);
	TRY(analyse(&report, options, input, &view));
	return reporting__show(reporting, &view, NULL);
}

static struct error *show_report(struct report_settings *settings,
				 const struct invocation *invocation, struct analysis_input *input,
				 struct view *view)
{
	AUTO_REPORT report = { 0 };
	AUTO_FREE range_list widths = { 0 };

	if (settings->widths && !range_list__parse(&widths, settings->widths))
		return error__usage("-w: '%s' is not a list of widths", settings->widths);

	const struct report_text text = { &report,
					  { settings->separator, widths, invocation->quiet } };

	TRY(analyse(&report, &settings->report, input, view));
	return reporting__show_linked(&settings->reporting, input, "report", view,
				      &(struct text_layout){ report__print, &text });
}

static struct error *run_report(void *context, struct invocation *invocation)
{
	struct report_settings *settings = context;
	struct reporting *reporting = &settings->reporting;
	AUTO_ANALYSIS_INPUT input = { 0 };
	AUTO_VIEW view = { 0 };

	if (settings->dumps)
		return dump__run(reporting, invocation);

	if (invocation->operand_count + !!settings->report.symbol_part > 1)
		return error__usage("give one part of a function's name at most");
	if (invocation->operand_count)
		settings->report.symbol_part = invocation->operands[0];
	if (settings->separator && (!*settings->separator || *settings->separator == '.'))
		return error__usage("-t needs a separator, which can't be a dot");

	bool shows_samples = !settings->stats && !settings->tasks && !settings->header_only;

	if (reporting->baseline && (!shows_samples || settings->header || settings->separator))
		return error__usage(
			"--baseline compares the rows of a report; leave out --stats, --tasks, --header and -t");
	reporting->prefers_browser = reporting->input.session.sums_samples = shows_samples;
	reporting->input.session.needs_stacks = report_options__need_stacks(&settings->report);
	TRY(reporting__open(reporting, invocation, &input));
	settings->report.is_interactive = reporting__is_interactive(reporting);
	settings->report.shows_own_time = reporting->format == OUTPUT_HTML && !reporting->baseline;
	settings->report.is_compared = reporting->baseline;
	if (reporting->baseline)
		return reporting__compare(reporting, invocation, &input, &comparable,
					  &settings->report);
	if (settings->header || settings->header_only) {
		if (reporting->format == OUTPUT_TEXT)
			header__print(input.session, stdout);
		else
			header__add_to_view(input.session, &view);
	}
	if (settings->header_only)
		return reporting__show(reporting, &view, NULL);
	if (settings->stats)
		return show_stats(reporting, input.session, &view);
	if (!settings->tasks)
		return show_report(settings, invocation, &input, &view);
	session__view_tasks(input.session, &view);
	return reporting__show(reporting, &view, &(struct text_layout){ tasks__print, NULL });
}

static struct error *parse_percentage(void *is_relative, const char *text)
{
	*(bool *)is_relative = !strcmp(text, "relative");
	return *(bool *)is_relative || !strcmp(text, "absolute")
		       ? NULL
		       : error__usage("'%s' is not relative or absolute", text);
}

#define AT(member) offsetof(struct report_settings, member)

static const struct option_row report_command_options[] = {
	OPT_CALLBACK('s', "sort", AT(report.sort), "KEYS",
		     "of comm, pid, tid, dso, symbol, srcline, parent, cpu, time and more",
		     field_list__parse),
	OPT_CALLBACK('F', "fields", AT(report.fields), "KEYS",
		     "the columns: sort keys, overhead, sample, period and more",
		     field_list__parse),
	OPT_TRAILING('g', "call-graph", AT(report.graph), "[WORDS]",
		     "graph, fractal, flat, folded or none; a threshold; caller or callee",
		     graph_options__parse),
	OPT_FLAG('G', "inverted", AT(report.is_inverted),
		 "start call graphs at the outermost caller"),
	OPT_FLAG('H', "hierarchy", AT(report.is_hierarchy), "nest the rows, one level a sort key"),
	OPT_FLAG(0, "no-children", AT(report.hides_children),
		 "don't add the cost of callees to their callers"),
	OPT_FLAG(0, "no-inline", AT(report.hides_inlined), "leave inlined functions out of stacks"),
	OPT_NUMBER(0, "max-stack", AT(report.max_stack), "FRAMES",
		   "read so many frames of a stack (default: 127)"),
	OPT_FLAG(0, "group", AT(report.groups_all), "show all events side by side"),
	OPT_FLAG('n', "show-nr-samples", AT(report.shows_samples), "add a column of samples"),
	OPT_FLAG(0, "show-total-period", AT(report.shows_period), "add a column of periods"),
	OPT_FLAG(0, "show-cpu-utilization", AT(report.shows_modes),
		 "add columns for the kernel and for user space"),
	OPT_FLAG(0, "showcpuutilization", AT(report.shows_modes), NULL),
	OPT_FLAG(0, "latency", AT(report.shows_latency),
		 "rank by the share of the time that passed, not of the CPU time"),
	OPT_CALLBACK(0, "time-quantum", AT(report.time_quantum_ns), "TIME",
		     "the step of the sort key time (default: 100ms)", time_quantum__parse),
	OPT_STRING('t', "field-separator", AT(separator), "TEXT", "put TEXT between the columns"),
	OPT_STRING('w', "column-widths", AT(widths), "WIDTHS", "fix the widths of the columns"),
	OPT_FLAG(0, "full-source-path", AT(reporting.input.keeps_source_paths),
		 "don't shorten the paths of source files"),
	OPT_CALLBACK(0, "percentage", AT(report.is_relative), "OF",
		     "relative: of what passes the filters; absolute (the default): of all",
		     parse_percentage),
	OPT_DECIMAL(0, "percent-limit", AT(report.percent_limit), "PERCENT",
		    "hide rows below this"),
	OPT_STRING('c', "comms", AT(reporting.input.filter.comms), "NAMES",
		   "only samples of these commands"),
	OPT_STRING(0, "pid", AT(reporting.input.filter.pids), "PIDS",
		   "only samples of these processes"),
	OPT_STRING('d', "dsos", AT(report.dsos), "NAMES", "only samples in these binaries"),
	OPT_STRING('S', "symbols", AT(report.symbols), "NAMES", "only samples in these functions"),
	OPT_STRING(0, "symbol-filter", AT(report.symbol_part), "TEXT",
		   "only rows of functions with TEXT in their name"),
	OPT_FLAG('U', "hide-unresolved", AT(report.hides_unresolved), "only code that has a name"),
	OPT_STRING('p', "parent", AT(report.parent), "REGEX",
		   "add a column for the caller that matches"),
	OPT_FLAG('x', "exclude-other", AT(report.hides_orphans),
		 "only samples that have such a caller"),
	OPT_STRING('C', "cpu", AT(reporting.input.filter.cpus), "CPUS",
		   "only samples on these CPUs"),
	OPT_STRING('k', "vmlinux", AT(reporting.input.session.symbols.vmlinux), "FILE",
		   "the recorded kernel's image"),
	OPT_FLAG(0, "no-demangle", AT(reporting.input.session.symbols.keep_mangled),
		 "leave C++ and Rust names mangled"),
	OPT_FLAG(0, "header", AT(header), "start with what the recording says of itself"),
	OPT_FLAG(0, "header-only", AT(header_only), "show nothing but that"),
	OPT_FLAG(0, "stats", AT(stats), "count the records by type, and the samples by event"),
	OPT_FLAG(0, "tasks", AT(tasks), "list the threads, each below the one that started it"),
	OPT_FLAG('D', "dump-raw-trace", AT(dumps), "print every record, with its bytes"),
	OPT_INCLUDE(AT(reporting), reporting_options),
	OPT_INCLUDE(AT(reporting), baseline_options),
	OPT_INCLUDE(AT(reporting), source_path_options),
	OPT_IGNORED('m', "modules", NULL),
	OPT_IGNORED(0, "addr2line", "PATH"),
	OPT_IGNORED(0, "disable-order", NULL),
	OPT_IGNORED(0, "no-itrace", NULL),
	OPT_IGNORED(0, "objdump", "PATH"),
	OPT_IGNORED(0, "skip-empty", NULL),
	OPT_IGNORED(0, "source", NULL),
	OPT_IGNORED(0, "stdio-color", "WHEN"),
	OPT_REFUSED('b', "branch-stack", NULL),
	OPT_REFUSED('I', "show-info", NULL),
	OPT_REFUSED('M', "disassembler-style", NULL),
	OPT_REFUSED('T', "threads", "use --sort tid"),
	OPT_REFUSED(0, "asm-raw", NULL),
	OPT_REFUSED(0, "branch-history", NULL),
	OPT_REFUSED(0, "demangle-kernel", NULL),
	OPT_REFUSED(0, "group-sort-idx", NULL),
	OPT_REFUSED(0, "gtk", "use --stdio"),
	OPT_REFUSED(0, "ignore-callees", NULL),
	OPT_REFUSED(0, "ignore-vmlinux", NULL),
	OPT_REFUSED(0, "itrace", NULL),
	OPT_REFUSED(0, "mem-mode", "use 'perfline c2c report'"),
	OPT_REFUSED(0, "mmaps", NULL),
	OPT_REFUSED(0, "ns", NULL),
	OPT_REFUSED(0, "percent-type", NULL),
	OPT_REFUSED(0, "pretty", NULL),
	OPT_REFUSED(0, "raw-trace", NULL),
	OPT_REFUSED(0, "samples", NULL),
	OPT_REFUSED(0, "show-on-off-events", NULL),
	OPT_REFUSED(0, "show-ref-call-graph", NULL),
	OPT_REFUSED(0, "socket-filter", NULL),
	OPT_REFUSED(0, "stitch-lbr", NULL),
	OPT_REFUSED(0, "switch-off", NULL),
	OPT_REFUSED(0, "switch-on", NULL),
	OPT_REFUSED(0, "total-cycles", NULL),
	OPT_END,
};

const struct command report_command = {
	.name = "report",
	.summary = "Show where a recording's samples fell, and who called",
	.operands = "[PART-OF-A-NAME]",
	.options = report_command_options,
	.settings_size = sizeof(struct report_settings),
	.run = run_report,
};
