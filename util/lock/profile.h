// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *lock profile* is the execution of one recording, with the passes that every lock report needs.
 */
#pragma once

#include "execution/passes/holder_activity.h"
#include "execution/passes/totals.h"
#include "execution/reader/reader.h"
#include "lock/recording_cost.h"

/* All zeros is empty. Once it has subscribed, it must not move. */
struct lock_profile {
	struct execution execution;
	struct wait_totals totals;

	/* These are empty unless the recording has sleeps. */
	struct time_budget budget;
	struct holder_activity activity;
	struct recording_cost cost;
};

/* @profile starts as zeros, and must be released even if this fails. */
MUST_CHECK struct error *lock_profile__collect(struct lock_profile *profile,
					       struct analysis_input *input,
					       const struct execution_options *options);

/* Does the same as a consumer of @scan. The caller may add passes of its own before that runs. */
MUST_CHECK struct error *lock_profile__subscribe(struct lock_profile *profile,
						 struct analysis_input *input,
						 const struct execution_options *options,
						 struct scan *scan);
void lock_profile__exit(struct lock_profile *profile);
