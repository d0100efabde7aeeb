// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements --baseline, for every command that has it. The command's analysis is run on both
 * recordings, and their views are joined (ui/comparison/join.h).
 */
#pragma once

#include "cli/report_command.h"

/* An analysis that can be run on any recording. Its state starts as zeros, and does not move. */
struct comparable_analysis {
	const char *command; /* for the title */
	size_t state_size;

	/* Adds the results for @input to @view, which may point into @state. */
	struct error *(*run)(void *state, void *settings, struct analysis_input *input,
			     struct view *view);
	void (*release)(void *state);
};

/* --baseline, for OPT_INCLUDE of a struct reporting. */
extern const struct option_row baseline_options[];

/* Shows how @input differs from the baseline. It refuses recordings of different events. */
MUST_CHECK struct error *reporting__compare(const struct reporting *reporting,
					    const struct invocation *invocation,
					    struct analysis_input *input,
					    const struct comparable_analysis *analysis,
					    void *settings);
