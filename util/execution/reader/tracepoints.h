// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where each event of a recording has the fields that tell of locks.
 *
 * The kernel's locks come from LOCKDEP's four tracepoints, or from those of contention. Where a
 * recording has both sets, they tell of the same waits, and only LOCKDEP's are read.
 */
#pragma once

#include "data/tracepoint.h"
#include "execution/reader/event.h"

enum lock_field {
	FIELD_ADDRESS,
	FIELD_NAME,
	FIELD_FLAGS, /* or a futex's operation */
	FIELD_VALUE, /* or a result, or a thread */
	LOCK_FIELDS,
};

struct lock_plan {
	bool is_used;
	enum lock_step step;
	struct tracepoint_field fields[LOCK_FIELDS]; /* one that it has no use for has size 0 */
	size_t payload_size;			     /* the least that holds them all */
};

struct lock_tracepoints {
	struct lock_plan *plans; /* by the evsel's index */
	bool is_lockdep;
	bool has_futexes, has_sleeps; /* at most one of them */
	bool has_wake_ups;	      /* WAKE_UP_EVENT */
	bool is_polled;		      /* its sleeps have stacks from /proc alone, and no wakers */
	bool has_stacks;	      /* where waits begin */
};

/* Fails if the recording has no lock events, or a field is missing. */
MUST_CHECK struct error *lock_tracepoints__init(struct lock_tracepoints *tracepoints,
						const struct perf_data *data, struct notes *notes);

/* Plans to read no event at all. */
void lock_tracepoints__init_empty(struct lock_tracepoints *tracepoints,
				  const struct perf_data *data);
void lock_tracepoints__exit(struct lock_tracepoints *tracepoints);
