// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *work profile* divides some of the threads' working time among the stacks that a timer found.
 * Time without a sample is divided like the thread's samples in the same profile. If those are too
 * few, it is divided like all of that thread's samples.
 */
#pragma once

#include "execution/passes/samples.h"
#include "execution/replay/windows.h"

/* These flags select the work. With neither, it is all of it. */
enum work_selection {
	WORK_ANY = 0,
	WORK_SPARE = 1 << 0,	/* It ran while CPUs were spare. */
	WORK_CRITICAL = 1 << 1, /* It lies on the critical path. */
};

struct work_key {
	const struct stack *stack; /* It is NULL if the thread has no samples. */
	u32 task;
	u32 barrier; /* Other threads waited meanwhile at this object; or NO_OBJECT. */
};

/* The values are nanoseconds of the whole run. */
DEFINE_MAP(work_profile, struct work_key, double);

#define AUTO_WORK_PROFILE GUARD(work_profile__exit) struct work_profile

struct work_profile work_profile__of(const struct windows *windows,
				     const struct sample_totals *samples,
				     enum work_selection selection);
