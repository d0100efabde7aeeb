// SPDX-License-Identifier: GPL-2.0-only
/* perfline report: see Documentation/perfline-report.md. */
#include "builtin/builtin.h"
#include "builtin/report/header_text.h"
#include "builtin/report/stats_text.h"
#include "builtin/report/text.h"
#include "cli/cross_links.h"
#include "report/report_view.h"

struct report_settings {
	struct reporting reporting;
	struct report_options report;
	bool stats, dumps, header, header_only;
};

static struct error *show_stats(const struct reporting *reporting, struct session *session,
				struct view *view)
{
	GUARD(stats__exit) struct stats stats = { 0 };

	TRY(stats__count(&stats, session));
	stats__add_to_view(&stats, view);
	return reporting__show(reporting, view, &(struct text_layout){ stats__print, &stats });
}

static struct error *show_report(const struct report_settings *settings,
				 struct analysis_input *input, struct view *view)
{
	AUTO_REPORT report = { 0 };

	TRY(report__build(&report, input, &settings->report));
	report__add_to_view(&report, view);
	return reporting__show_linked(&settings->reporting, input, "report", view,
				      &(struct text_layout){ report__print, &report });
}

static struct error *run_report(void *context, struct invocation *invocation)
{
	struct report_settings *settings = context;
	struct reporting *reporting = &settings->reporting;
	AUTO_ANALYSIS_INPUT input = { 0 };
	AUTO_VIEW view = { 0 };

	if (settings->dumps)
		return dump__run(reporting, invocation);

	bool shows_samples = !settings->stats && !settings->header_only;

	reporting->prefers_browser = reporting->input.session.sums_samples = shows_samples;
	reporting->input.session.needs_stacks = report_options__show_stacks(&settings->report);
	TRY(reporting__open(reporting, invocation, &input));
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
	return show_report(settings, &input, &view);
}

#define AT(member) offsetof(struct report_settings, member)

static const struct option_row report_command_options[] = {
	OPT_CALLBACK('s', "sort", AT(report.sort), "KEYS",
		     "of comm, pid, tid, cpu, dso, symbol, srcline, srcfile", sort_order__parse),
	OPT_CALLBACK('g', "call-graph", AT(report.graph), "WORDS",
		     "graph, fractal, flat, folded or none; a threshold; caller or callee",
		     graph_options__parse),
	OPT_FLAG(0, "no-children", AT(report.hides_children),
		 "don't add the cost of callees to their callers"),
	OPT_FLAG(0, "no-inline", AT(report.hides_inlined), "leave inlined functions out of stacks"),
	OPT_NUMBER(0, "max-stack", AT(report.max_stack), "FRAMES",
		   "read so many frames of a stack (default: 127)"),
	OPT_FLAG(0, "group", AT(report.groups_all), "show all events side by side"),
	OPT_FLAG('n', "show-nr-samples", AT(report.shows_samples), "add a column of samples"),
	OPT_FLAG(0, "show-total-period", AT(report.shows_period), "add a column of periods"),
	OPT_DECIMAL(0, "percent-limit", AT(report.percent_limit), "PERCENT",
		    "hide rows below this"),
	OPT_STRING('c', "comms", AT(reporting.input.filter.comms), "NAMES",
		   "only samples of these commands"),
	OPT_STRING(0, "pid", AT(reporting.input.filter.pids), "PIDS",
		   "only samples of these processes"),
	OPT_STRING('d', "dsos", AT(report.dsos), "NAMES", "only samples in these binaries"),
	OPT_STRING('S', "symbols", AT(report.symbols), "NAMES", "only samples in these functions"),
	OPT_STRING('C', "cpu", AT(reporting.input.filter.cpus), "CPUS",
		   "only samples on these CPUs"),
	OPT_STRING('k', "vmlinux", AT(reporting.input.session.symbols.vmlinux), "FILE",
		   "the recorded kernel's image"),
	OPT_FLAG(0, "no-demangle", AT(reporting.input.session.symbols.keep_mangled),
		 "leave C++ and Rust names mangled"),
	OPT_FLAG(0, "header", AT(header), "start with what the recording says of itself"),
	OPT_FLAG(0, "header-only", AT(header_only), "show nothing but that"),
	OPT_FLAG(0, "stats", AT(stats), "count the records by type, and the samples by event"),
	OPT_FLAG('D', "dump-raw-trace", AT(dumps), "print every record, with its bytes"),
	OPT_INCLUDE(AT(reporting), reporting_options),
	OPT_REFUSED('b', "branch-stack", NULL),
	OPT_REFUSED('F', "fields", NULL),
	OPT_REFUSED('G', "inverted", "use -g caller"),
	OPT_REFUSED('H', "hierarchy", NULL),
	OPT_REFUSED('I', "show-info", NULL),
	OPT_REFUSED('M', "disassembler-style", NULL),
	OPT_REFUSED('m', "modules", NULL),
	OPT_REFUSED('p', "parent", NULL),
	OPT_REFUSED('t', "field-separator", "use --csv"),
	OPT_REFUSED('T', "threads", "use --sort tid"),
	OPT_REFUSED('U', "hide-unresolved", NULL),
	OPT_REFUSED('w', "column-widths", NULL),
	OPT_REFUSED('x', "exclude-other", NULL),
	OPT_REFUSED(0, "addr2line", NULL),
	OPT_REFUSED(0, "asm-raw", NULL),
	OPT_REFUSED(0, "branch-history", NULL),
	OPT_REFUSED(0, "demangle-kernel", NULL),
	OPT_REFUSED(0, "disable-order", NULL),
	OPT_REFUSED(0, "full-source-path", NULL),
	OPT_REFUSED(0, "group-sort-idx", NULL),
	OPT_REFUSED(0, "gtk", "use --stdio"),
	OPT_REFUSED(0, "ignore-callees", NULL),
	OPT_REFUSED(0, "ignore-vmlinux", NULL),
	OPT_REFUSED(0, "itrace", NULL),
	OPT_REFUSED(0, "mem-mode", "use 'perfline c2c report'"),
	OPT_REFUSED(0, "mmaps", NULL),
	OPT_REFUSED(0, "ns", NULL),
	OPT_REFUSED(0, "objdump", NULL),
	OPT_REFUSED(0, "percent-type", NULL),
	OPT_REFUSED(0, "percentage", NULL),
	OPT_REFUSED(0, "prefix", NULL),
	OPT_REFUSED(0, "prefix-strip", NULL),
	OPT_REFUSED(0, "pretty", NULL),
	OPT_REFUSED(0, "raw-trace", NULL),
	OPT_REFUSED(0, "samples", NULL),
	OPT_REFUSED(0, "show-cpu-utilization", NULL),
	OPT_REFUSED(0, "show-on-off-events", NULL),
	OPT_REFUSED(0, "show-ref-call-graph", NULL),
	OPT_REFUSED(0, "skip-empty", NULL),
	OPT_REFUSED(0, "socket-filter", NULL),
	OPT_REFUSED(0, "source", NULL),
	OPT_REFUSED(0, "stdio-color", NULL),
	OPT_REFUSED(0, "stitch-lbr", NULL),
	OPT_REFUSED(0, "switch-off", NULL),
	OPT_REFUSED(0, "switch-on", NULL),
	OPT_REFUSED(0, "symbol-filter", "use --symbols"),
	OPT_REFUSED(0, "tasks", NULL),
	OPT_REFUSED(0, "time-quantum", NULL),
	OPT_REFUSED(0, "total-cycles", NULL),
	OPT_END,
};

const struct command report_command = {
	.name = "report",
	.summary = "Show where a recording's samples fell, and who called",
	.options = report_command_options,
	.settings_size = sizeof(struct report_settings),
	.run = run_report,
};
