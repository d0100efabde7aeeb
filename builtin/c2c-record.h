// SPDX-License-Identifier: GPL-2.0-only
/* The recording of `c2c record`: the hardware's memory samples, or else a timer's registers. */
#pragma once

#include "builtin/recording.h"
#include "record/memory_events.h"

/* All zeros are the defaults. */
struct c2c_recording {
	struct recording recording;
	struct memory_options memory;
};

/* All those of `c2c record`, for OPT_INCLUDE. */
extern const struct option_row c2c_recording_options[];

/* As recording__run(), with the best events for c2c that this user can have. */
MUST_CHECK struct error *c2c_recording__run(struct c2c_recording *recording,
					    struct invocation *invocation);
