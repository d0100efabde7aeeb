// SPDX-License-Identifier: GPL-2.0-only
/*
 * Links one report to another, so that the analyses need not know each other. A row that is about
 * code can then be opened in `annotate`. A command that has no stacks of its own exports those of
 * `report`.
 */
#pragma once

#include "cli/report_command.h"
#include "report/options.h"

struct annotator;
struct annotate_options;

/* Tells annotate where the user wants it to look for source files. */
void reporting__locate_sources(const struct reporting *reporting, struct annotate_options *options);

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

/* Writes the stacks of the samples that @options choose, as --folded or --pprof asks. */
MUST_CHECK struct error *reporting__export_samples(const struct reporting *reporting,
						   struct analysis_input *input,
						   const struct report_options *options);
