// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the view of `annotate` as text. The layout is that of upstream's --stdio or --stdio2, or
 * else shows the source alone.
 */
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

/* This is the `print` of a text_layout. @context is a struct annotate_style. */
MUST_CHECK struct error *annotate_text__print(const void *context, const struct view *view,
					      FILE *out);
