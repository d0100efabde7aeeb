// SPDX-License-Identifier: GPL-2.0-only
/* perfline diagnose: why a program does not scale. */
#include "builtin/builtin.h"
#include "cli/cross_links.h"
#include "cli/record_command.h"
#include "diagnose/diagnosis.h"
#include "record/sources/allocations.h"
#include "record/sources/locks.h"

struct diagnose_settings {
	struct reporting reporting;
	struct record_command recording;
	bool skips_allocations;
};

static struct error *record(struct diagnose_settings *settings, struct invocation *invocation)
{
	const struct lock_source_options options = { .samples_accesses = true,
						     .follows_wake_ups = true };
	struct record_settings *recording = &settings->recording.settings;
	struct reporting *reporting = &settings->reporting;
	AUTO_SOURCES sources = { 0 };

	/* Whatever reads the report must not get the command's output too. */
	recording->launch.yields_stdout =
		reporting->format != OUTPUT_TEXT && reporting->format != OUTPUT_BROWSER;
	record_settings__adapt_to_locks(recording);
	TRY(record_command__settle(&settings->recording, invocation));
	TRY(source_list__add_locks(&sources, &options, recording, invocation->notes));
	if (!settings->skips_allocations)
		source_list__add_allocations(&sources, recording, invocation->notes);
	return record_command__run(&settings->recording, &sources, invocation);
}

/* A browser draws about this many spans without lagging. A trace's viewer is made for more. */
static size_t timeline_periods(enum output_format format)
{
	enum {
		PERIODS_IN_PAGE = 120000
	};

	return format == OUTPUT_TRACE ? SIZE_MAX : format == OUTPUT_HTML ? PERIODS_IN_PAGE : 0;
}

static struct error *show(struct reporting *reporting, const struct invocation *invocation)
{
	AUTO_ANALYSIS_INPUT input = { 0 };
	GUARD(diagnosis__exit) struct diagnosis diagnosis = { 0 };
	AUTO_VIEW view = { 0 };

	TRY(reporting__open(reporting, invocation, &input));
	TRY(diagnosis__run(&diagnosis, &input, timeline_periods(reporting->format)));
	diagnosis__view(&diagnosis,
			reporting->format == OUTPUT_BROWSER ? FOR_BROWSER
			: reporting->format == OUTPUT_HTML  ? FOR_PAGE
							    : FOR_TEXT_AND_DATA,
			&view);
	diagnosis__view_timeline(&diagnosis, &view);
	return reporting__show_linked(reporting, &input, "diagnose", &view, NULL);
}

static struct error *run_diagnose(void *chosen, struct invocation *invocation)
{
	struct diagnose_settings *settings = chosen;
	const struct record_settings *target = &settings->recording.settings;
	struct session_options *session = &settings->reporting.input.session;
	bool records = invocation->operand_count || target->pids;

	if (records && session->input)
		return error__usage(
			"-i names a recording to read, so there is nothing to record; give one or the other");
	if (target->output && (!records || !strcmp(target->output, "-")))
		return error__usage(
			"-o names the file for a new recording; give a file, and a command or -p");
	if (records)
		session->input = target->output;
	session->needs_gaps = settings->reporting.skips_pager = true;
	if (records)
		TRY(record(settings, invocation));
	return show(&settings->reporting, invocation);
}

#define AT(member) offsetof(struct diagnose_settings, member)

static const struct option_row diagnose_options[] = {
	OPT_STRING('p', "pid", AT(recording.settings.pids), "PIDS",
		   "record these processes and their children, until Ctrl-C or the end of COMMAND"),
	OPT_STRING('o', "output", AT(recording.settings.output), "FILE",
		   "write the recording to FILE (default: perf.data)"),
	OPT_FLAG('N', "no-buildid-cache", AT(recording.skips_cache),
		 "don't save the binaries in the build-id cache"),
	OPT_FLAG(0, "no-allocations", AT(skips_allocations),
		 "don't preload the tracer that tells where heap blocks were allocated"),
	OPT_INCLUDE(AT(reporting), timeline_options),
	OPT_INCLUDE(AT(reporting), reporting_options),
	OPT_END,
};

const struct command diagnose_command = {
	.name = "diagnose",
	.summary = "Record a program, and say why it does not scale",
	.operands = "[[--] COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = diagnose_options,
	.settings_size = sizeof(struct diagnose_settings),
	.run = run_diagnose,
};
