// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens a recording for analysis, with everything that its analyses share: the session, the table
 * of stacks, the namer, and the filter that says which samples count. Opening one does not affect
 * where output goes, so a command may open several.
 */
#pragma once

#include "names/namer.h"
#include "session/sample_filter.h"

/* All zeros is closed. Once open, it must not move. */
struct analysis_input {
	struct session *session;
	struct stack_table stacks;
	struct namer namer;
	struct sample_filter filter;
};

#define AUTO_ANALYSIS_INPUT GUARD(analysis_input__close) struct analysis_input

/* All zeros are the defaults. */
struct input_options {
	struct session_options session;
	struct sample_filter_options filter;
	bool keeps_source_paths; /* whole, where reports would shorten them */
};

/* @input needs analysis_input__close() even if this fails. Warnings go to @notes from now on. */
MUST_CHECK struct error *analysis_input__open(struct analysis_input *input,
					      const struct input_options *options,
					      struct notes *notes);
void analysis_input__close(struct analysis_input *input);
