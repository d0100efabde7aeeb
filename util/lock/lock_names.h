// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each lock of a profile is called. A lock in user space goes by its variable; else by the
 * type that any of its waiters' calls shows; else by the code that waited for it longest. A lock of
 * the kernel's goes by what names/kernel_locks.h finds; else by its type and its chief caller.
 */
#pragma once

#include "lock/profile.h"
#include "names/locks.h"

/* What all the waits for one lock tell about it. */
struct named_lock {
	const char *variable; /* in the kernel, the name that its waits' stacks give */
	const char *type;
	const struct lock_site *site;
	u64 type_ns, site_ns; /* the waits that stand behind those two */
	bool is_disputed;     /* the stacks give several names, as when its memory was reused */
};

DEFINE_MAP(named_locks, struct lock_id, struct named_lock);

struct lock_names {
	struct lock_profile *profile;
	struct namer *namer;
	struct named_locks locks;
};

void lock_names__init(struct lock_names *names, struct lock_profile *profile);
void lock_names__exit(struct lock_names *names);

/* NULL if the lock has none. Equal names are one pointer, and last as long as the profile. */
const char *lock_names__of(struct lock_names *names, const struct wait_key *key);

/* The same, but with the lock's address in place of NULL. */
const char *lock_names__or_address(struct lock_names *names, const struct wait_key *key);
