// SPDX-License-Identifier: GPL-2.0-only
/* Sums a lock profile into the rows of a report, names them and sorts them. */
#pragma once

#include "lock/filter.h"
#include "ui/view.h"

enum lock_grouping {
	GROUP_BY_LOCK,
	GROUP_BY_CALLER,
	GROUP_BY_THREAD,
	GROUP_BY_CGROUP,
	GROUP_BY_HOLDER, /* the thread that the waits are charged to */
};

struct lock_summary_options {
	enum lock_grouping grouping;
	bool combines_kernel_locks; /* of one name */
	bool splits_user_locks;	    /* by address */
	bool only_contended;
	struct lock_filter filter;
	const struct column *order; /* or NULL, for the greatest cost first */
};

/* Says what makes the threads take a lock. */
enum lock_origin {
	ORIGIN_PROGRAM,
	ORIGIN_WAITING,	  /* The kernel takes it to put threads to sleep and to wake them. */
	ORIGIN_RECORDING, /* The kernel takes it to record a thread, so it is no limit. */
};

/* A number that does not apply, or that is not the same for the whole row, is CELL_ABSENT. */
struct lock_row {
	const char *name;
	const char *type;
	const char *label; /* the name and the type together */
	const char *space; /* "kernel" or "user" */
	u64 address, pid, tid;
	u64 acquired, contended;
	u64 wait_total_ns, wait_average_ns, wait_max_ns, wait_min_ns, wait_p50_ns, wait_p99_ns;
	u64 hold_total_ns, hold_average_ns, hold_max_ns;
	u64 spin_ns, futex_ns, atomic_ns; /* as in a tally; the first is part of the total wait */
	u64 overhead_ns;		  /* the sum of the last two */
	u64 estimated_ns;		  /* the part of the total wait that rests on stand-ins */
	enum lock_type lock_type;	  /* where it has several, the one that prevails */
	enum lock_origin origin;
	const struct tallies_entry *const *tallies; /* those that it sums */
	size_t tally_count;
};

typedef VECTOR(struct lock_row) lock_rows;

static inline u64 lock_row__cost(const struct lock_row *row)
{
	return row->wait_total_ns + row->overhead_ns;
}

/*
 * The amount of @count waits. Their number varies less than that of samples, but their lengths
 * more.
 */
struct amount waits__amount(u64 total_ns, u64 count, u64 longest_ns);

struct lock_summary {
	struct lock_profile *profile;
	struct lock_summary_options options;
	struct lock_names names;
	lock_rows rows;
	lock_rows idle; /* what was waited for but is no lock, by name and longest first */
	struct arena arena;
};

/* The profile outlives the summary. */
void lock_summary__init(struct lock_summary *summary, struct lock_profile *profile,
			const struct lock_summary_options *options);
void lock_summary__exit(struct lock_summary *summary);
