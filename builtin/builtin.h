// SPDX-License-Identifier: GPL-2.0-only
/*
 * Declares the commands that main.c lists. It also declares the parts of `script` that other
 * commands reuse, as `lock script` does.
 */
#pragma once

#include "cli/report_command.h"
#include "report/options.h"
#include "script/script.h"

extern const struct command annotate_command;
extern const struct command c2c_command;
extern const struct command diagnose_command;
extern const struct command lock_command;
extern const struct command record_command;
extern const struct command refcnt_command;
extern const struct command report_command;
extern const struct command script_command;
extern const struct command version_command;

/* All zeros are the defaults. */
struct script_settings {
	struct reporting reporting;
	struct script_style style;
	bool dumps, shows_header, shows_only_header;
};

/* The options that `script` and `lock script` share, for OPT_INCLUDE. */
extern const struct option_row script_options[];

/* Opens the recording and prints its samples in time order. With `dumps`, it calls dump__run(). */
MUST_CHECK struct error *script__run(struct script_settings *settings,
				     struct invocation *invocation);

/* Opens the recording and prints its records as they stand in the file: the -D of upstream. */
MUST_CHECK struct error *dump__run(struct reporting *reporting, struct invocation *invocation);

/* Writes the stacks of the samples that @options choose, as --folded or --pprof asks. */
MUST_CHECK struct error *samples__export(const struct reporting *reporting,
					 const struct invocation *invocation,
					 struct analysis_input *input,
					 struct report_options *options);
