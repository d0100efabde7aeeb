// SPDX-License-Identifier: GPL-2.0-only
/* The columns of the lock reports, and a summary as a view. */
#pragma once

#include "lock/summary.h"

/* The column that -k calls @name. The error lists them all. */
MUST_CHECK struct error *lock_column__find(const char *name, const struct column **column);

void lock_summary__view(struct lock_summary *summary, struct view *view);
