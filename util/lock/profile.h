// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads all the waits of a recording into totals (totals.h). Those for the kernel's locks come from
 * its own tracepoints (kernel_locks.h). Those in user space come from sleeps and wake-ups
 * (sleeps/accounting.h), or in a recording without those from the calls of futex() (futexes.h).
 */
#pragma once

#include "lock/budget.h"
#include "lock/history.h"
#include "lock/sites.h"
#include "lock/totals.h"
#include "session/scan.h"

struct lock_profile_options {
	bool times_holds; /* under LOCKDEP, which costs a third more */
	unsigned int skipped_frames;
	struct run_history *history; /* to fill, if the recording has sleeps; or NULL */
};

struct lock_profile {
	struct analysis_input *input;
	struct session *session;
	struct wait_totals totals;
	struct sites sites;
	struct interner blobs;	   /* LOCKDEP's names */
	struct time_budget budget; /* if it has sleeps */
	bool is_polled;		   /* it was recorded without tracepoints */
	bool is_lockdep, has_futexes, has_sleeps, has_stacks;
};

/* @profile starts as zeros, and must be released even if this fails. */
MUST_CHECK struct error *lock_profile__collect(struct lock_profile *profile,
					       struct analysis_input *input,
					       const struct lock_profile_options *options);

/* The same, as a consumer of @scan. A recording with sleeps is first read once more, at once. */
MUST_CHECK struct error *lock_profile__subscribe(struct lock_profile *profile,
						 struct analysis_input *input,
						 const struct lock_profile_options *options,
						 struct scan *scan);
void lock_profile__exit(struct lock_profile *profile);
