// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each lock of a profile is called. A lock in user space goes by its variable; else by the
 * type that any of its waiters' calls shows; else by the line at which it was waited for longest.
 */
#pragma once

#include "lock/profile.h"
#include "names/locks.h"

struct user_lock {
	const char *variable, *type;
	const struct lock_site *site;
	u64 type_ns, site_ns; /* the waits that stand behind those two */
};

DEFINE_MAP(user_locks, struct lock_id, struct user_lock);

struct lock_names {
	struct lock_profile *profile;
	struct namer *namer;
	struct user_locks user_locks;
};

void lock_names__init(struct lock_names *names, struct lock_profile *profile);
void lock_names__exit(struct lock_names *names);

/* NULL if the lock has none. Equal names are one pointer, and last as long as the profile. */
const char *lock_names__of(struct lock_names *names, const struct tally_key *key);
