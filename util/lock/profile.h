// SPDX-License-Identifier: GPL-2.0-only
/* Reads the locks of a recording, the kernel's and those of user space, into a ledger. */
#pragma once

#include "lock/ledger.h"
#include "lock/sites.h"

struct lock_profile_options {
	bool times_holds; /* under LOCKDEP, which costs a third more */
	unsigned int skipped_frames;
};

struct lock_profile {
	struct session *session;
	struct ledger ledger;
	struct sites sites;
	struct interner blobs; /* the ledger's names and stacks */
	bool is_lockdep, has_futexes, has_stacks;
};

/* @profile starts as zeros, and must be released even if this fails. */
MUST_CHECK struct error *lock_profile__collect(struct lock_profile *profile,
					       struct session *session,
					       const struct lock_profile_options *options);
void lock_profile__exit(struct lock_profile *profile);
