// SPDX-License-Identifier: GPL-2.0-only
/*
 * Links one report to another, so that the analyses need not know each other. A row that is about
 * code can then be opened in `annotate`.
 */
#pragma once

#include "cli/report_command.h"

struct annotator;
struct annotate_options;

/* Tells annotate where to look for source files, and how much room there is for names. */
void reporting__adapt_annotate(const struct reporting *reporting, struct annotate_options *options);

/* Titles @view after @command, links its rows to their code, and calls reporting__show(). */
MUST_CHECK struct error *reporting__show_linked(const struct reporting *reporting,
						struct analysis_input *input, const char *command,
						struct view *view,
						const struct text_layout *layout);

/* The same, for a command that has an annotator of its own. */
MUST_CHECK struct error *reporting__show_annotated(const struct reporting *reporting,
						   struct annotator *annotator, const char *command,
						   struct view *view,
						   const struct text_layout *layout);
