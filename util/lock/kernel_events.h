// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes the kernel's lock tracepoints: LOCKDEP's four, or contention_begin and contention_end.
 * Where a recording has both sets, they tell of the same waits, and only LOCKDEP's are read.
 */
#pragma once

#include "data/tracepoint.h"
#include "lock/event.h"

/* Where one event has its fields. One that it has no use for has size 0. */
struct kernel_event_plan {
	bool is_used;
	enum lock_step step;
	struct tracepoint_field address, name, flags, result;
	size_t payload_size; /* the least that holds them all */
};

struct kernel_events {
	struct kernel_event_plan *plans; /* by the evsel's index */
	bool is_lockdep;
	bool times_waits; /* LOCKDEP without CONFIG_LOCK_STAT does not */
	bool has_stacks;
};

/* Fails if the recording has neither set, or a field is missing. */
MUST_CHECK struct error *kernel_events__init(struct kernel_events *events,
					     const struct perf_data *data);
void kernel_events__exit(struct kernel_events *events);

static inline enum lock_step kernel_event_plan__step(const struct kernel_event_plan *plan,
						     const struct sample *sample)
{
	if (plan->result.size && tracepoint_field__integer(&plan->result, sample))
		return STEP_GIVE_UP;
	return plan->step;
}

static inline enum lock_type kernel_event_plan__type(const struct kernel_event_plan *plan,
						     const struct sample *sample)
{
	if (!plan->flags.size)
		return LOCK_UNKNOWN;
	return lock_type__from_flags(tracepoint_field__integer(&plan->flags, sample));
}
