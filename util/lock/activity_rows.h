// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the holders of a row's locks were doing while others waited: where they ran, what they were
 * blocked on, or that they had been preempted. That is what to move out of the critical section.
 */
#pragma once

#include "lock/summary.h"

struct activity_row {
	const char *state; /* "running", "blocked" or "preempted" */
	const char *call;  /* the system call that it was blocked in, or NULL */
	const char *function;
	const char *file, *source; /* of the line with most of the time */
	u64 line;
	u64 wait_ns;
	double percent;
	u64 line_ns;
	const struct lock_site *site;
	enum actor_state actor_state;
};

struct holder_activities {
	struct activity_row *items; /* worst first */
	size_t count;
};

/* The rows lie in @arena, and add up to the time that is charged to holders. */
struct holder_activities lock_row__activities(const struct lock_row *row,
					      struct lock_profile *profile, struct arena *arena);

/* Returns those as a section of @view. */
struct section lock_row__holder_activity(const struct lock_row *row, struct lock_profile *profile,
					 struct view *view);
