// SPDX-License-Identifier: GPL-2.0-only
/*
 * Says in words which lock limits the program, or that none does, or what could not be seen.
 *
 * A lock limits the program if it cost at least a twentieth of the wall time, and also of the time
 * in which threads had work to do. A report that could not have seen such a lock is inconclusive.
 */
#pragma once

#include "lock/summary.h"

/* Adds the section "conclusion" and the key "outcome". @view has the summary's deadlocks. */
void lock_summary__conclude(struct lock_summary *summary, struct view *view);

/* Returns why the recording may have missed a lock that limits the program, or NULL. */
const char *lock_summary__doubt(struct lock_summary *summary);
