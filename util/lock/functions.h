// SPDX-License-Identifier: GPL-2.0-only
/* Who waited for the locks of a row, and who held them meanwhile. */
#pragma once

#include "lock/summary.h"

enum wait_side {
	SIDE_WAITERS,
	SIDE_HOLDERS,
};

struct function_share {
	const char *function;
	const char *file, *source; /* of the line with most of the wait */
	u64 line;
	const char *kernel_function; /* that took the kernel's lock for that line, or NULL */
	const char *threads;	     /* the names of those with most of the wait, or NULL */
	u64 wait_ns, estimated_ns;   /* The second is part of the first. */
	double percent;
	u64 line_ns, wait_count;
	const struct lock_site *site;
	enum blame blame; /* Unless this is BLAME_HOLDER, `function` is only its name. */
};

struct function_shares {
	struct function_share *items; /* worst first */
	size_t count;
};

static inline bool lock_row__is_idle(const struct lock_row *row)
{
	return lock_type__is_idle(row->lock_type);
}

/* Returns a share for each function, in @arena. */
struct function_shares lock_row__shares(const struct lock_row *row, enum wait_side side,
					struct lock_profile *profile, struct arena *arena);

/* Returns those as a section of @view. */
struct section lock_row__functions(const struct lock_row *row, enum wait_side side,
				   struct lock_profile *profile, struct view *view);

/* The stack at which the row's waits were longest, up to @most frames. */
struct section lock_row__stack(const struct lock_row *row, size_t most,
			       struct lock_profile *profile);
