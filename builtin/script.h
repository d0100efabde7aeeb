// SPDX-License-Identifier: GPL-2.0-only
/* A recording told sample by sample or record by record, for every command that offers it. */
#pragma once

#include "builtin/reporting.h"
#include "script/script.h"

/* All zeros are the defaults. */
struct script_settings {
	struct script_style style;
	struct sample_filter_options filter;
	bool shows_header, shows_only_header;
};

/* -F and the like, for OPT_INCLUDE. The reporting options are not among them. */
extern const struct option_row script_options[];

/* Opens the recording and prints its samples in the order of time. */
MUST_CHECK struct error *script__run(struct reporting *reporting,
				     const struct script_settings *settings,
				     struct invocation *invocation);

/* Opens the recording and prints its records as they stand in the file: the -D of upstream. */
MUST_CHECK struct error *dump__run(struct reporting *reporting, struct invocation *invocation);
