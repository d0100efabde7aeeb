// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cross_links.h"

#include <assert.h>

#include "annotate/annotate.h"
#include "report/report_view.h"

void reporting__locate_sources(const struct reporting *reporting, struct annotate_options *options)
{
	options->sources.symfs = reporting->input.session.symbols.symfs;
	options->sources.prefix = reporting->source_prefix;
	options->sources.strip = reporting->source_strip;
}

static struct error *annotate(void *annotator, struct code_ref code, struct view *detail)
{
	return annotator__view_function(annotator, code.binary, code.address, detail);
}

struct error *reporting__show_annotated(const struct reporting *reporting,
					struct annotator *annotator, const char *command,
					struct view *view, const struct text_layout *layout)
{
	view->title = arena__printf(&view->arena, "%s: %s", command,
				    basename(annotator->input->session->data->path));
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

	reporting__locate_sources(reporting, &options);

	annotator__init(&annotator, input, &options);
	return reporting__show_annotated(reporting, &annotator, command, view, layout);
}

struct error *reporting__export_samples(const struct reporting *reporting,
					struct analysis_input *input,
					const struct report_options *options)
{
	AUTO_REPORT report = { 0 };
	AUTO_VIEW view = { 0 };

	assert(reporting__exports_stacks(reporting));
	TRY(report__build(&report, input, options));
	report__add_to_view(&report, &view);
	return reporting__show(reporting, &view, NULL);
}
