// SPDX-License-Identifier: GPL-2.0-only
/* Sums a lock profile into the rows of a report, names them and sorts them. */
#pragma once

#include "lock/kernel_names.h"
#include "lock/profile.h"
#include "ui/view.h"

enum lock_grouping {
	GROUP_BY_LOCK,
	GROUP_BY_NAME, /* the locks of one class together */
	GROUP_BY_CALLER,
};

struct lock_summary_options {
	bool contention; /* only what was waited for, in the layout of `lock contention` */
	enum lock_grouping grouping;
	const struct column *order;
};

struct lock_row {
	const char *name;
	const char *type;
	const char *label; /* the name and the type together */
	u64 address;
	u64 acquired, contended;
	u64 wait_total_ns, wait_average_ns, wait_max_ns, wait_min_ns;
	const struct tallies_entry *const *tallies; /* those that it sums */
	size_t tally_count;
};

struct lock_summary {
	const struct lock_profile *profile;
	struct lock_summary_options options;
	VECTOR(struct lock_row) rows;
	VECTOR(const struct tallies_entry *) tallies; /* row by row */
	struct kernel_names kernel_names;
	struct interner texts;
};

/* The profile outlives the summary, and the summary its view. */
void lock_summary__init(struct lock_summary *summary, const struct lock_profile *profile,
			const struct lock_summary_options *options);
void lock_summary__exit(struct lock_summary *summary);

/* The name of the function that a tally's waits were in. It lasts as long as the summary. */
const char *lock_summary__waiter(struct lock_summary *summary, const struct tally_key *key);
