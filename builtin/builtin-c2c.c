// SPDX-License-Identifier: GPL-2.0-only
/* perfline c2c: the cache lines that cores take from each other. */
#include "builtin/c2c-findings.h"
#include "builtin/c2c-record.h"
#include "builtin/c2c-text.h"
#include "c2c/evidence.h"

struct c2c_settings {
	struct reporting reporting;
	bool stats;
	struct c2c_options tables;
	struct sharing_limit limit;
	struct c2c_recording recording;
};

#define SETTING(member) offsetof(struct c2c_settings, member)

static struct error *run_report(void *given, struct invocation *invocation)
{
	struct c2c_settings *settings = given;
	enum c2c_scope scope = settings->stats ? C2C_SCOPE_STATISTICS : C2C_SCOPE_LINES;
	AUTO_SESSION *session = NULL;
	AUTO_C2C c2c = { .options = settings->tables };
	struct text_layout layout = c2c_text_layout(&c2c.options);
	AUTO_VIEW view = { 0 };

	if (settings->stats && settings->limit.is_set)
		return error__usage(
			"--stats makes no findings for --fail-above to judge; give one");
	settings->reporting.prefers_browser = !settings->stats && !settings->limit.is_set;
	TRY(reporting__open(&settings->reporting, invocation, &session));
	if (evidence__is_timed(&session->data->evlist))
		return c2c_findings__show_timed(&settings->reporting, session, &settings->limit);

	TRY(c2c__analyse(&c2c, session, scope));
	c2c__view(&c2c, scope, &view);
	if (settings->stats)
		return reporting__show(&settings->reporting, &view, &layout);
	return c2c_findings__show_after(&settings->reporting, &c2c, &view, &layout,
					&settings->limit);
}

static struct error *run_record(void *settings, struct invocation *invocation)
{
	return c2c_recording__run(&((struct c2c_settings *)settings)->recording, invocation);
}

static const struct option_row record_options[] = {
	OPT_INCLUDE(SETTING(recording), c2c_recording_options),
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
	OPT_FLAG(0, "stats", SETTING(stats), "show the statistics, without the tables of lines"),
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
	OPT_FLAG('g', "call-graph", SETTING(tables.call_chains),
		 "show the call chains under each offset"),
	OPT_STRING('k', "vmlinux", SETTING(reporting.session.symbols.vmlinux), "FILE",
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
