// SPDX-License-Identifier: GPL-2.0-only
/* perfline report: see Documentation/perfline-report.md. */
#include "builtin/reporting.h"
#include "builtin/stats-text.h"

struct report_settings {
	struct reporting reporting;
	bool stats;
};

static struct error *run_report(void *context, struct invocation *invocation)
{
	const struct report_settings *settings = context;
	AUTO_SESSION *session = NULL;
	GUARD(stats__exit) struct stats stats = { 0 };
	AUTO_VIEW view = { 0 };

	if (!settings->stats)
		return error__usage(
			"report has no profile by symbol; use 'perfline report --stats' or 'perfline annotate'");

	TRY(reporting__open(&settings->reporting, invocation, &session));
	TRY(stats__count(&stats, session));
	stats__add_to_view(&stats, &view);
	return reporting__show(&settings->reporting, &view,
			       &(struct text_layout){ stats__print, &stats });
}

static const struct option_row report_options[] = {
	OPT_FLAG(0, "stats", offsetof(struct report_settings, stats),
		 "count the records by type, and the samples by event"),
	OPT_INCLUDE(offsetof(struct report_settings, reporting), reporting_options),
	OPT_REFUSED('D', "dump-raw-trace", NULL),
	OPT_REFUSED('g', "call-graph", NULL),
	OPT_REFUSED('n', "show-nr-samples", NULL),
	OPT_REFUSED('s', "sort", NULL),
	OPT_REFUSED(0, "children", NULL),
	OPT_REFUSED(0, "no-children", NULL),
	OPT_REFUSED(0, "header", NULL),
	OPT_REFUSED(0, "header-only", NULL),
	OPT_REFUSED(0, "tui", NULL),
	OPT_END,
};

const struct command report_command = {
	.name = "report",
	.summary = "Count a recording's records and samples",
	.options = report_options,
	.settings_size = sizeof(struct report_settings),
	.run = run_report,
};
