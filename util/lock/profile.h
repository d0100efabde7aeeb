// SPDX-License-Identifier: GPL-2.0-only
/* Reads the locks of a recording, the kernel's and those of user space, into totals. */
#pragma once

#include "lock/sites.h"
#include "lock/totals.h"
#include "session/scan.h"

struct lock_profile_options {
	bool times_holds; /* under LOCKDEP, which costs a third more */
	unsigned int skipped_frames;
};

struct lock_profile {
	struct analysis_input *input;
	struct session *session;
	struct wait_totals totals;
	struct sites sites;
	struct interner blobs; /* the totals's names */
	bool is_lockdep, has_futexes, has_stacks;
};

/* @profile starts as zeros, and must be released even if this fails. */
MUST_CHECK struct error *lock_profile__collect(struct lock_profile *profile,
					       struct analysis_input *input,
					       const struct lock_profile_options *options);

/* The same, as a consumer of @scan. */
MUST_CHECK struct error *lock_profile__subscribe(struct lock_profile *profile,
						 struct analysis_input *input,
						 const struct lock_profile_options *options,
						 struct scan *scan);
void lock_profile__exit(struct lock_profile *profile);
