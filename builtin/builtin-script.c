// SPDX-License-Identifier: GPL-2.0-only
/* perfline script: a recording's samples one by one, or its records as they stand in the file. */
#include "builtin/builtin.h"
#include "builtin/report/header_text.h"
#include "builtin/report/stats_text.h"
#include "script/dump.h"
#include "ui/render.h"

static struct error *choose_fields(void *choices, const char *text)
{
	return field_choices__parse(choices, text);
}

#define AT(member) offsetof(struct script_settings, member)

const struct option_row script_options[] = {
	OPT_CALLBACK('F', "fields", AT(style.fields), "FIELDS",
		     "the fields to print, or with + and - those to add and drop", choose_fields),
	OPT_FLAG(0, "ns", AT(style.nanoseconds), "print times to the nanosecond"),
	OPT_NUMBER(0, "max-stack", AT(style.frames.max_stack), "FRAMES",
		   "print no more of a stack"),
	OPT_FLAG('G', "hide-call-graph", AT(style.hides_stacks), "print no stacks"),
	OPT_FLAG(0, "no-inline", AT(style.frames.hides_inlined),
		 "leave inlined functions out of unwound stacks"),
	OPT_STRING('c', "comms", AT(reporting.input.filter.comms), "NAMES",
		   "only the threads of these names"),
	OPT_STRING(0, "pid", AT(reporting.input.filter.pids), "PIDS", "only these processes"),
	OPT_STRING('C', "cpu", AT(reporting.input.filter.cpus), "CPUS", "only these CPUs"),
	OPT_STRING('S', "symbols", AT(style.frames.symbols), "NAMES",
		   "only samples in these functions"),
	OPT_STRING('d', "dsos", AT(style.frames.dsos), "NAMES", "only samples in these binaries"),
	OPT_FLAG(0, "header", AT(shows_header), "first describe the recording"),
	OPT_FLAG(0, "header-only", AT(shows_only_header), "only describe the recording"),
	OPT_FLAG(0, "show-mmap-events", AT(style.shows_mappings), "also print each new mapping"),
	OPT_FLAG(0, "show-task-events", AT(style.shows_tasks),
		 "also print forks, new names and exits"),
	OPT_FLAG(0, "show-switch-events", AT(style.shows_switches), "also print context switches"),
	OPT_FLAG(0, "show-lost-events", AT(style.shows_losses),
		 "also print where events were lost"),
	OPT_FLAG(0, "full-source-path", AT(reporting.input.keeps_source_paths),
		 "don't shorten the paths of source files"),
	OPT_IGNORED(0, "addr2line", "PATH"),
	OPT_IGNORED(0, "no-itrace", NULL),
	OPT_REFUSED('a', "all-cpus", NULL),
	OPT_REFUSED(0, "debug-mode", NULL),
	OPT_REFUSED('g', "gen-script", NULL),
	OPT_REFUSED('I', "show-info", NULL),
	OPT_REFUSED('l', "list", NULL),
	OPT_REFUSED('L', "Latency", NULL),
	OPT_REFUSED('s', "script", NULL),
	OPT_REFUSED(0, "addr-range", NULL),
	OPT_REFUSED(0, "call-ret-trace", NULL),
	OPT_REFUSED(0, "call-trace", NULL),
	OPT_REFUSED(0, "deltatime", NULL),
	OPT_REFUSED(0, "dlarg", NULL),
	OPT_REFUSED(0, "dlfilter", NULL),
	OPT_REFUSED(0, "dump-unsorted-raw-trace", NULL),
	OPT_REFUSED(0, "demangle-kernel", NULL),
	OPT_REFUSED(0, "graph-function", NULL),
	OPT_REFUSED(0, "guest-code", NULL),
	OPT_REFUSED(0, "guestkallsyms", NULL),
	OPT_REFUSED(0, "guestmodules", NULL),
	OPT_REFUSED(0, "guestmount", NULL),
	OPT_REFUSED(0, "guestvmlinux", NULL),
	OPT_REFUSED(0, "insn-trace", NULL),
	OPT_REFUSED(0, "itrace", NULL),
	OPT_REFUSED(0, "list-dlfilters", NULL),
	OPT_REFUSED(0, "max-blocks", NULL),
	OPT_REFUSED(0, "per-event-dump", NULL),
	OPT_REFUSED(0, "reltime", NULL),
	OPT_REFUSED(0, "show-bpf-events", NULL),
	OPT_REFUSED(0, "show-cgroup-events", NULL),
	OPT_REFUSED(0, "show-kernel-path", NULL),
	OPT_REFUSED(0, "show-namespace-events", NULL),
	OPT_REFUSED(0, "show-on-off-events", NULL),
	OPT_REFUSED(0, "show-round-events", NULL),
	OPT_REFUSED(0, "show-text-poke-events", NULL),
	OPT_REFUSED(0, "stitch-lbr", NULL),
	OPT_REFUSED(0, "stop-bt", NULL),
	OPT_REFUSED(0, "switch-off", NULL),
	OPT_REFUSED(0, "switch-on", NULL),
	OPT_REFUSED(0, "xed", NULL),
	OPT_END,
};

static struct error *show_header(const struct reporting *reporting, const struct session *session)
{
	AUTO_VIEW view = { 0 };

	if (reporting->format == OUTPUT_TEXT) {
		header__print(session, stdout);
		return NULL;
	}
	header__add_to_view(session, &view);
	return reporting__show(reporting, &view, NULL);
}

/* The samples are never all at hand, so no view can hold them. */
static struct error *print_json(struct analysis_input *input,
				const struct script_settings *settings)
{
	struct script_style style = settings->style;
	AUTO_VIEW view = { 0 };

	style.format = SCRIPT_JSON;
	fputs("{\n", stdout);
	if (settings->shows_header) {
		header__add_to_view(input->session, &view);
		fputs("  \"header\": ", stdout);
		TRY(section__render_json_row(view.sections.items, view.sections.items->rows,
					     stdout));
		fputs(",\n", stdout);
	}
	fputs("  \"samples\": ", stdout);
	TRY(script__print(input, &style, stdout));
	fputs("\n}\n", stdout);
	return NULL;
}

static struct error *export_stacks(const struct script_settings *settings,
				   const struct invocation *invocation,
				   struct analysis_input *input)
{
	const struct frame_options *frames = &settings->style.frames;
	struct report_options options = {
		.dsos = frames->dsos,
		.symbols = frames->symbols,
		.max_stack = frames->max_stack,
		.hides_inlined = frames->hides_inlined,
	};

	return samples__export(&settings->reporting, invocation, input, &options);
}

struct error *script__run(struct script_settings *settings, struct invocation *invocation)
{
	struct reporting *reporting = &settings->reporting;
	AUTO_ANALYSIS_INPUT input = { 0 };
	struct script_style style = settings->style;

	if (settings->dumps)
		return dump__run(reporting, invocation);
	if (reporting->format == OUTPUT_BROWSER || reporting->format == OUTPUT_HTML)
		return reporting__refuse_format(reporting,
						"script gives only text, JSON, CSV and stacks");
	if (reporting->format != OUTPUT_TEXT && script_style__needs_text(&style))
		return reporting__refuse_format(
			reporting,
			"only text has registers, branches, cgroups and records that are no samples");
	if (reporting->format == OUTPUT_CSV && reporting->format_argument)
		return error__usage("script has one table; give --csv without a name");
	TRY(reporting__open(reporting, invocation, &input));
	if (settings->shows_only_header)
		return show_header(reporting, input.session);
	if (reporting__exports_stacks(reporting))
		return export_stacks(settings, invocation, &input);
	if (reporting->format == OUTPUT_JSON)
		return print_json(&input, settings);
	style.format = reporting->format == OUTPUT_CSV ? SCRIPT_CSV : SCRIPT_TEXT;
	if (settings->shows_header) {
		TRY(show_header(reporting, input.session));
		if (style.format == SCRIPT_CSV)
			putchar('\n');
	}
	return script__print(&input, &style, stdout);
}

struct error *dump__run(struct reporting *reporting, struct invocation *invocation)
{
	AUTO_ANALYSIS_INPUT input = { 0 };
	GUARD(stats__exit) struct stats stats = { 0 };

	if (reporting->format != OUTPUT_TEXT)
		return reporting__refuse_format(reporting, "-D prints only text");
	TRY(reporting__open(reporting, invocation, &input));
	TRY(dump__print(input.session, stdout));
	TRY(stats__count(&stats, input.session));
	return stats__print(&stats, NULL, stdout);
}

static struct error *run_script(void *settings, struct invocation *invocation)
{
	return script__run(settings, invocation);
}

static const struct option_row script_command_options[] = {
	OPT_INCLUDE(0, script_options),
	OPT_FLAG('D', "dump-raw-trace", AT(dumps), "print every record, with its bytes"),
	OPT_STRING('k', "vmlinux", AT(reporting.input.session.symbols.vmlinux), "FILE",
		   "the recorded kernel's image"),
	OPT_FLAG(0, "no-demangle", AT(reporting.input.session.symbols.keep_mangled),
		 "leave C++ and Rust names mangled"),
	OPT_INCLUDE(AT(reporting), reporting_options),
	OPT_END,
};

const struct command script_command = {
	.name = "script",
	.summary = "Print a recording's samples, one by one",
	.options = script_command_options,
	.settings_size = sizeof(struct script_settings),
	.run = run_script,
};
