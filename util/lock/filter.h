// SPDX-License-Identifier: GPL-2.0-only
/* Which waits a report is to count. */
#pragma once

#include "lock/lock_names.h"
#include "session/cgroups.h"

/* All zeros lets everything through. Lists are separated by commas. */
struct lock_filter {
	u64 types;	       /* a bit for each enum lock_type */
	const char *locks;     /* names, or addresses in hexadecimal */
	const char *functions; /* parts of names, of which the stack must have one */
	const char *cgroup_names;
	const struct task_cgroups *cgroups; /* needed only with those, or to group by them */
};

/* Adds the types of a list such as "spinlock,rwsem:W". The error lists the names. */
MUST_CHECK struct error *lock_filter__parse_types(u64 *types, const char *list);

bool lock_filter__passes(const struct lock_filter *filter, struct lock_names *names,
			 const struct wait_key *key);

static inline bool lock_filter__is_set(const struct lock_filter *filter)
{
	return filter->types || filter->locks || filter->functions;
}
