// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a recording into the model (execution/execution.h), whichever method made it.
 *
 * The workers of a scan decode its samples into lock events (decoder.h). In time order, those of
 * the kernel's locks become waits (kernel_locks.h). The others become sleeps (sleep_source.h), and
 * the sleeps become periods and waits (threads.h). A timer's samples add spinning (spinning.h).
 */
#pragma once

#include "execution/execution.h"
#include "session/scan.h"

/* All zeros are the defaults. */
struct execution_options {
	const struct sample_filter *filter; /* in place of the input's */
	bool needs_only_states; /* Then no sleep has a purpose, and none is for a lock. */
	bool times_holds;	/* under LOCKDEP, which costs a third more */

	/* So many frames of a kernel stack can't be the caller of a lock function. */
	unsigned int skipped_frames;
};

/*
 * Has @scan feed the passes of @execution, which starts as zeros and needs execution__exit() even
 * if this fails. A recording with sleeps is surveyed (survey.h) before this returns.
 */
MUST_CHECK struct error *execution__read(struct execution *execution, struct analysis_input *input,
					 const struct execution_options *options,
					 struct scan *scan);
