// SPDX-License-Identifier: GPL-2.0-only
/* The recording of lock events: for `lock record`, and for reports that are given a target. */
#pragma once

#include "builtin/recording.h"

/* All zeros are the defaults. */
struct lock_recording {
	struct recording recording;
	bool skips_holders;
};

/* All those of `lock record`, for OPT_INCLUDE. */
extern const struct option_row lock_recording_options[];

/* As recording__run(), with the events of locks. */
MUST_CHECK struct error *lock_recording__run(struct lock_recording *recording,
					     struct invocation *invocation);
