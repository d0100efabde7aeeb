// SPDX-License-Identifier: GPL-2.0-only
/* Who waited for the locks of a row, and who held them meanwhile. */
#pragma once

#include "lock/summary.h"

enum wait_side {
	SIDE_WAITERS,
	SIDE_HOLDERS,
};

/* A row of the sections that lock_row__functions() returns. */
struct function_share {
	const char *function;
	const char *file, *source; /* of the line with most of the wait */
	u64 line;
	const char *kernel_function; /* that took the kernel's lock for that line, or NULL */
	const char *threads;	     /* the names of those with most of the wait, or NULL */
	u64 wait_ns;
	double percent;
	u64 line_ns, wait_count;
	const struct lock_site *site;
};

static inline bool lock_row__is_idle(const struct lock_row *row)
{
	return row->tally_count && lock_type__is_idle(row->tallies[0]->key.type);
}

/* A row for each function, worst first. The rows lie in the view's arena. */
struct section lock_row__functions(const struct lock_row *row, enum wait_side side,
				   struct lock_profile *profile, struct view *view);

/* The stack at which the row's waits were longest, up to @most frames. */
struct section lock_row__stack(const struct lock_row *row, size_t most,
			       struct lock_profile *profile);
