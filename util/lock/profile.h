// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that a recording says about locks, as numbers: a tally for each distinct lock, task, stack
 * and type. Any report is a sum over these tallies, and so names each lock and stack only once.
 */
#pragma once

#include "lock/waits.h"

/* An address alone is not enough: its memory may have been freed, and reused for another lock. */
struct lock_identity {
	u64 address;
	const struct interned *name; /* LOCKDEP's, or NULL */
};

struct tally_key {
	struct lock_identity lock;
	const struct interned *stack; /* see event.h */
	u32 task;
	u32 type; /* enum lock_type */
};

struct tally {
	u64 requests; /* in a recording that has only the waits, one for each of them */
	u64 failures;
	u64 waits; /* finished ones */
	u64 total_ns, longest_ns, shortest_ns;
};

DEFINE_MAP(tallies, struct tally_key, struct tally);

struct lock_profile {
	struct session *session;
	struct tallies tallies;
	struct interner blobs; /* the names and stacks */
	u64 outcomes[WAIT_OUTCOMES];
	bool is_lockdep;
	bool has_stacks;
};

/* @profile starts as zeros, and must be released even if this fails. */
MUST_CHECK struct error *lock_profile__collect(struct lock_profile *profile,
					       struct session *session);
void lock_profile__exit(struct lock_profile *profile);

void tally__add(struct tally *sum, const struct tally *part);
