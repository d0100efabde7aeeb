// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/reporting.h"

#include "ui/render.h"

static struct error *choose_text(void *format, const char *text UNUSED)
{
	*(enum output_format *)format = OUTPUT_TEXT;
	return NULL;
}

static struct error *choose_json(void *format, const char *text UNUSED)
{
	*(enum output_format *)format = OUTPUT_JSON;
	return NULL;
}

static struct error *choose_csv(void *format, const char *text UNUSED)
{
	*(enum output_format *)format = OUTPUT_CSV;
	return NULL;
}

#define AT(member) offsetof(struct reporting, member)

const struct option_row reporting_options[] = {
	OPT_STRING('i', "input", AT(session.input), "FILE",
		   "the recording, or - for stdin (default: perf.data)"),
	OPT_FLAG('f', "force", AT(session.force), "read a file that belongs to another user"),
	OPT_NUMBER('j', "jobs", AT(session.threads), "THREADS",
		   "threads to read with (default: one for each CPU)"),
	OPT_CALLBACK(0, "stdio", AT(format), NULL, "print text (the default)", choose_text),
	OPT_CALLBACK(0, "json", AT(format), NULL, "print JSON", choose_json),
	OPT_CALLBACK(0, "csv", AT(format), NULL, "print CSV", choose_csv),
	OPT_STRING(0, "symfs", AT(session.symbols.symfs), "FOLDER",
		   "look for binaries under FOLDER"),
	OPT_STRING(0, "kallsyms", AT(session.symbols.kallsyms), "FILE",
		   "the symbols of the recorded kernel"),
	OPT_END,
};

struct error *reporting__open(const struct reporting *reporting,
			      const struct invocation *invocation, struct session **session)
{
	struct session_options options = reporting->session;

	options.input = options.input ?: "perf.data";
	return session__open(&options, invocation->notes, session);
}

struct error *reporting__show(const struct reporting *reporting, const struct view *view,
			      const struct text_layout *layout)
{
	if (reporting->format == OUTPUT_JSON)
		return view__render_json(view, stdout);
	if (reporting->format == OUTPUT_CSV)
		view__render_csv(view, stdout);
	else if (layout)
		return layout->print(layout->context, view, stdout);
	else
		view__render_text(view, stdout);
	return NULL;
}
