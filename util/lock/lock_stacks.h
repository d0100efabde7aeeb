// SPDX-License-Identifier: GPL-2.0-only
/* A summary's waits as weighted stacks, each of which ends in the name of its lock. */
#pragma once

#include "lock/summary.h"

/* Adds the stacks "waiters" and "holders". The summary outlives the view. */
void lock_summary__add_stacks(struct lock_summary *summary, struct view *view);
