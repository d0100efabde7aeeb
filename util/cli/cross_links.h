// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lets one report lead into another, so that the analyses need not know each other. Any row that is
 * about code opens into `annotate`, and a command without stacks of its own exports `report`'s.
 */
#pragma once

#include "cli/report_command.h"
#include "report/options.h"

struct annotator;

/* As reporting__show(), having titled @view after @command and let its rows lead to their code. */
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
