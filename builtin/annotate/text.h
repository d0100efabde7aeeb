// SPDX-License-Identifier: GPL-2.0-only
/* Lays out annotate's view as upstream's --stdio and --stdio2 do, or as source alone. */
#pragma once

#include <stdio.h>

#include "annotate/annotate.h"

struct annotate_style {
	bool print_lines;
	bool full_paths;
	bool show_samples, show_period;
	bool is_compact; /* --stdio2 */
	bool source_view, expands_inlined;
	bool has_colors;
	enum percent_type percent_type;
	struct namer *namer;	/* shortens paths */
	const char *group_name; /* of the events, if they are several; or NULL */
};

/* For a text_layout whose context is an annotate_style. */
MUST_CHECK struct error *annotate_text__print(const void *context, const struct view *view,
					      FILE *out);
