// SPDX-License-Identifier: GPL-2.0-only
/*
 * Estimates the waits for the kernel's spinlocks that fell in the recorder's *pauses*. The recorder
 * switches the contention events off for a while when such waits come too fast. The waits just
 * before a pause are taken to go on at the same rate until it ends.
 */
#pragma once

#include "lock/totals.h"

/* All zeros has seen no pause. */
struct pauses {
	u64 since; /* the start of the present pause, or 0 */
	u64 total_ns;
	u64 estimated_ns; /* of the waits that were added */

	VECTOR(struct wait) examples;
	u64 examples_since;
};

void pauses__exit(struct pauses *pauses);

/* Keeps a copy of a finished wait, if it is for a spinlock. */
void pauses__add_example(struct pauses *pauses, const struct wait *wait);

/* Ends the present pause, if there is one, and adds its estimated waits to @totals. */
void pauses__end(struct pauses *pauses, struct wait_totals *totals, u64 time);
