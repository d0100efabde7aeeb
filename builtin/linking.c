// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/linking.h"

#include "annotate/annotate.h"

static struct error *annotate(void *annotator, struct code_ref code, struct view *detail)
{
	return annotator__view_function(annotator, code.binary, code.address, detail);
}

struct error *reporting__show_annotated(const struct reporting *reporting,
					struct annotator *annotator, const char *command,
					struct view *view, const struct text_layout *layout)
{
	view->title = arena__printf(&view->arena, "%s: %s", command,
				    basename(annotator->session->data->path));
	view->annotate = annotate;
	view->annotator = annotator;

	struct error *error = reporting__show(reporting, view, layout);

	view->annotate = NULL;
	view->annotator = NULL;
	return error;
}

struct error *reporting__show_linked(const struct reporting *reporting, struct session *session,
				     const char *command, struct view *view,
				     const struct text_layout *layout)
{
	const struct annotate_options options = { .sources.symfs =
							  reporting->session.symbols.symfs };
	AUTO_ANNOTATOR annotator = { 0 };

	annotator__init(&annotator, session, &options);
	return reporting__show_annotated(reporting, &annotator, command, view, layout);
}
