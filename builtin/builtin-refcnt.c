// SPDX-License-Identifier: GPL-2.0-only
/* perfline refcnt: the reference that a program never gave back, without rebuilding it. */
#include "base/text.h"
#include "builtin/builtin.h"
#include "cli/record_command.h"
#include "cli/report_command.h"
#include "leaks/view.h"
#include "record/sources/references.h"
#include "refcnt/report.h"

enum {
	RING_SIZE = 32 << 20,
	FAST_COMPRESSION = -4,
};

struct refcnt_settings {
	struct reporting reporting;
	const char *suppressions;
	struct record_command recording;
	struct reference_options traced;
};

struct leak_text {
	struct report_request request;
	struct leak_findings *findings;
};

/* The debugger's own report, and then what only a recording needs to say. */
static struct error *print_text(const void *context, const struct view *view, FILE *out)
{
	const struct leak_text *text = context;
	const struct section *conclusion = view__section(view, "conclusion");
	struct report_request request = text->request;
	AUTO_STRBUF lines = { 0 };

	request.out = out;
	if (text->findings->total) {
		report_findings(request, text->findings);
		strbuf__puts(&lines, "\n");
	}
	for (size_t i = 0; i < conclusion->row_count; i++) {
		text__add(&lines, *(const char *const *)section__row(conclusion, i));
		strbuf__puts(&lines, "\n");
	}
	fputs(strbuf__text(&lines), out);
	return NULL;
}

static struct error *run_report(void *given, struct invocation *invocation)
{
	struct refcnt_settings *settings = given;
	struct reporting *reporting = &settings->reporting;
	AUTO_ANALYSIS_INPUT input = { 0 };
	GUARD(recorded_objects__exit) struct recorded_objects objects = { 0 };
	GUARD(leak_findings__exit) struct leak_findings findings = { 0 };
	AUTO_VIEW view = { 0 };

	reporting->input.session.needs_gaps = true;
	TRY(reporting__open(reporting, invocation, &input));
	if (!input.filter.passes_all)
		return error__usage(
			"a count needs every get and put, so --time and --tid can't be used; leave them out");
	TRY(recorded_objects__read(&objects, &input));

	const struct leak_text text = { { recorded_objects__evidence(&objects,
								     settings->suppressions),
					  .is_verbose = invocation->verbose },
					&findings };

	leak_findings__init(&findings, &text.request.evidence);
	leak_findings__add_to_view(&findings, &objects, &view);
	view.title = arena__printf(&view.arena, "refcnt report: %s", input.session->data->path);
	return reporting__show(reporting, &view, &(struct text_layout){ print_text, &text });
}

static struct error *run_record(void *given, struct invocation *invocation)
{
	struct refcnt_settings *settings = given;
	struct record_settings *recording = &settings->recording.settings;
	const struct function_names *functions = settings->traced.functions;
	AUTO_SOURCES sources = { 0 };

	TRY(record_command__settle(&settings->recording, invocation));
	if (!settings->traced.traces_gobject &&
	    !(functions[REFERENCE_NEW].count && functions[REFERENCE_PUT].count))
		return error__usage(
			"name the program's functions with --new, --get and --put, or give --preset gobject");
	if (recording->cpus || recording->tids || recording->no_inherit || recording->frequency ||
	    recording->period > 1)
		return error__usage(
			"a count needs every call by every thread; leave out -C, -t, -i, -F and -c");
	recording->usual_ring_size = RING_SIZE;
	if (!recording->has_compression_level)
		recording->compression_level = FAST_COMPRESSION;
	vector__push(&sources, reference_source(&settings->traced));
	return record_command__run(&settings->recording, &sources, invocation);
}

static struct error *function_names__add(void *list, const char *name)
{
	struct function_names *functions = list;

	if (functions->count == MOST_TRACED_FUNCTIONS)
		return error__usage("may be given %d times at most", MOST_TRACED_FUNCTIONS);
	for (size_t i = 0; i < functions->count; i++) {
		if (!strcmp(functions->names[i], name))
			return NULL;
	}
	functions->names[functions->count++] = name;
	return NULL;
}

static struct error *choose_preset(void *traces_gobject, const char *name)
{
	if (strcasecmp(name, "gobject") != 0)
		return error__usage("'%s' is not a preset; there is only gobject", name);
	*(bool *)traces_gobject = true;
	return NULL;
}

#define SETTING(member) offsetof(struct refcnt_settings, member)

static const struct option_row record_options[] = {
	OPT_CALLBACK(0, "new", SETTING(traced.functions[REFERENCE_NEW]), "FUNCTION",
		     "returns a new object, with one reference", function_names__add),
	OPT_CALLBACK(0, "get", SETTING(traced.functions[REFERENCE_GET]), "FUNCTION",
		     "takes a reference to its first argument", function_names__add),
	OPT_CALLBACK(0, "put", SETTING(traced.functions[REFERENCE_PUT]), "FUNCTION",
		     "gives one back", function_names__add),
	OPT_CALLBACK(0, "free", SETTING(traced.functions[REFERENCE_FREE]), "FUNCTION",
		     "frees its first argument, whatever the count", function_names__add),
	OPT_CALLBACK(0, "preset", SETTING(traced.traces_gobject), "gobject",
		     "trace the functions of GLib's objects", choose_preset),
	OPT_INCLUDE(SETTING(recording), recording_options),
	OPT_END,
};

static const struct command record_subcommand = {
	.name = "record",
	.summary =
		"Trace the functions with which a command or a running process counts references",
	.operands = "[--] [COMMAND [ARGUMENT...]]",
	.runs_workload = true,
	.options = record_options,
	.run = run_record,
};

static const struct option_row report_options[] = {
	OPT_INCLUDE(SETTING(reporting), reporting_options),
	OPT_STRING(0, "suppress", SETTING(suppressions), "GLOB,...",
		   "leave out the gets in such functions, or at such a FILE:LINE"),
	OPT_END,
};

static const struct command report_subcommand = {
	.name = "report",
	.summary = "Name the gets that were never put",
	.options = report_options,
	.run = run_report,
};

const struct command refcnt_command = {
	.name = "refcnt",
	.summary = "Find leaked references in a program that can't be rebuilt",
	.subcommands =
		(const struct command *const[]){ &record_subcommand, &report_subcommand, NULL },
	.settings_size = sizeof(struct refcnt_settings),
};
