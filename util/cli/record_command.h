// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements what all recording commands share. It declares upstream's options of `record`, runs
 * the recorder, and prints the closing summary. A command only chooses its sources
 * (record/source.h).
 */
#pragma once

#include "cli/command.h"
#include "cli/event_options.h"
#include "record/source.h"

/* All zeros are the defaults. */
struct record_command {
	struct record_settings settings;
	struct event_options events;
	bool skips_cache, skips_build_ids, is_dry_run;

	/* For `c2c record --measure`: samples the control run. Without functions, there is none. */
	struct record_source control_sampler;
};

/* Upstream's options of `record`, for OPT_INCLUDE. */
extern const struct option_row recording_options[];

/* Those that choose whom to record, for a struct record_settings. */
extern const struct option_row target_options[];

/* Completes the settings from the operands. Only a command that looks at them must call it. */
MUST_CHECK struct error *record_command__settle(struct record_command *recording,
						struct invocation *invocation);

/* Records the operands, and makes their exit status the invocation's. */
MUST_CHECK struct error *record_command__run(struct record_command *recording,
					     const source_list *sources,
					     struct invocation *invocation);
