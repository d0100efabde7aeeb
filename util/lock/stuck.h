// SPDX-License-Identifier: GPL-2.0-only
/* The waits that never ended, and the deadlocks among them. */
#pragma once

#include "lock/summary.h"

/* Adds the sections "stuck" and "deadlocks". */
void lock_summary__view_stuck(struct lock_summary *summary, struct view *view);
