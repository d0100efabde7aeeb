// SPDX-License-Identifier: GPL-2.0-only
/* Who waited for the locks of a row, and who held them meanwhile. */
#pragma once

#include "lock/summary.h"

enum wait_side {
	SIDE_WAITERS,
	SIDE_HOLDERS,
};

/* A row for each function, worst first. The rows lie in the view's arena. */
struct section lock_row__functions(const struct lock_row *row, enum wait_side side,
				   struct lock_profile *profile, struct view *view);

/* The stack at which the row's waits were longest, up to @most frames. */
struct section lock_row__stack(const struct lock_row *row, size_t most,
			       struct lock_profile *profile);
