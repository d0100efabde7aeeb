// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cross_links.h"

#include <time.h>

#include "annotate/annotate.h"
#include "base/digits.h"

enum {
	NAME_WIDTH = 60 /* within an instruction or a line of source, on any screen */
};

void reporting__adapt_annotate(const struct reporting *reporting, struct annotate_options *options)
{
	if (reporting__is_interactive(reporting) || reporting__text_width(reporting))
		options->listing.name_width = NAME_WIDTH;
	options->sources.symfs = reporting->input.session.symbols.symfs;
	options->sources.prefix = reporting->source_prefix;
	options->sources.strip = reporting->source_strip;
}

static struct error *annotate(void *annotator, struct code_ref code, struct view *detail)
{
	return annotator__view_function(annotator, code.binary, code.address, detail);
}

static void add_fact(struct view *view, const char *name, struct strbuf *value)
{
	if (value->length) {
		vector__push(&view->facts, name);
		vector__push(&view->facts, arena__strdup(&view->arena, value->bytes));
	}
	strbuf__truncate(value, 0);
}

static void add_facts(const struct session *session, struct view *view)
{
	const struct perf_data *data = session->data;
	AUTO_STRBUF value = { 0 };
	char date[sizeof("2000-01-01 00:00")];
	struct tm parts;

	vector__for_each(word, &data->env.command_line)
		strbuf__printf(&value, "%s%s", value.length ? " " : "",
			       value.length ? *word : basename(*word));
	add_fact(view, "Command", &value);
	if (data->modified.tv_sec && localtime_r(&data->modified.tv_sec, &parts))
		strbuf__add(&value, date, strftime(date, sizeof(date), "%F %R", &parts));
	add_fact(view, "Date", &value);
	if (session->totals.first_time)
		digits__duration(&value, session->totals.last_time - session->totals.first_time);
	add_fact(view, "Duration", &value);
	vector__for_each(evsel, &data->evlist.evsels) {
		if (!evsel__is_dummy(*evsel))
			strbuf__printf(&value, "%s%s", value.length ? ", " : "", (*evsel)->name);
	}
	add_fact(view, "Events", &value);
}

struct error *reporting__show_annotated(const struct reporting *reporting,
					struct annotator *annotator, const char *command,
					struct view *view, const struct text_layout *layout)
{
	view->title = arena__printf(&view->arena, "%s: %s", command,
				    basename(annotator->input->session->data->path));
	if (reporting->format == OUTPUT_HTML)
		add_facts(annotator->input->session, view);
	view->annotate = annotate;
	view->annotator = annotator;

	struct error *error = reporting__show(reporting, view, layout);

	view->annotate = NULL;
	view->annotator = NULL;
	return error;
}

struct error *reporting__show_linked(const struct reporting *reporting,
				     struct analysis_input *input, const char *command,
				     struct view *view, const struct text_layout *layout)
{
	struct annotate_options options = { 0 };
	AUTO_ANNOTATOR annotator = { 0 };

	reporting__adapt_annotate(reporting, &options);

	annotator__init(&annotator, input, &options);
	return reporting__show_annotated(reporting, &annotator, command, view, layout);
}
