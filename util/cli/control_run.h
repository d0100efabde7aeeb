// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements `c2c record --measure`. After the recording, it runs the command once more with all
 * its threads on one CPU, where no cache line can move between them. That is the *control run*. The
 * totals of both runs go into the recording, and the report compares them (c2c/measurement.h).
 */
#pragma once

#include "record/recorder.h"

/* Where standard input stood before the first run, so that the second can read the same. */
struct command_input {
	off_t position; /* or -1 if it can't be read again */
};

struct command_input command_input__note(void);

/*
 * Runs the command of @first again, and sets the control run in its environment. @first has ended,
 * and its command too. @sampler samples the command as in the first run. Its output is discarded.
 */
MUST_CHECK struct error *control_run__make(struct recorder *first, struct record_source sampler,
					   struct command_input input);
