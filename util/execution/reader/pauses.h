// SPDX-License-Identifier: GPL-2.0-only
/*
 * Estimates the waits for the kernel's spinlocks that fell in the recorder's *pauses*. The recorder
 * switches the contention events off for a while when such waits come too fast. The waits just
 * before a pause are taken to go on at the same rate until it ends.
 */
#pragma once

#include "execution/execution.h"

/* All zeros has seen no pause. */
struct pauses {
	u64 since; /* the start of the present pause, or 0 */
	VECTOR(struct wait) examples;
	u64 examples_since;
};

void pauses__exit(struct pauses *pauses);

/* Keeps a copy of a finished wait, if it is for a spinlock. */
void pauses__add_example(struct pauses *pauses, const struct wait *wait);

/* Ends the present pause, if there is one, and emits its estimated waits. */
void pauses__end(struct pauses *pauses, struct execution *execution, u64 time);
