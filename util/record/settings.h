// SPDX-License-Identifier: GPL-2.0-only
/* Holds the user's options for a recording, and applies them to the attributes of its events. */
#pragma once

#include "record/event.h"
#include "record/workload.h"

/* All zeros are the defaults. */
struct record_settings {
	const char *output; /* "-" for standard output */
	char **command;	    /* or NULL */

	struct launch_options launch;

	/* Whom to record. With none of these, the command, or everything if there is no command. */
	bool all_cpus;
	const char *cpus, *pids, *tids; /* lists */
	bool no_inherit;

	/* The user's choices for every event. A source may add more to its own events. */
	u64 frequency, period;
	struct stack_choice stacks;
	bool with_address, with_weight, with_raw, with_physical_address, with_cpu;
	u64 user_registers;

	u32 distorting_rate; /* so many events a second on one CPU earn a warning; 0: none do */

	u32 ring_pages;	     /* 0: as many as are allowed, up to `usual_ring_size` */
	u32 usual_ring_size; /* in bytes */
	int compression_level;
	bool has_compression_level; /* the user gave it, if only as 0 */
};

static inline bool record_settings__attaches(const struct record_settings *settings)
{
	return settings->pids || settings->tids;
}

static inline bool record_settings__is_system_wide(const struct record_settings *settings)
{
	return !record_settings__attaches(settings) &&
	       (settings->all_cpus || settings->cpus || !settings->command);
}

/* Returns a redacted copy of @size bytes, unless the user asked for whole copies. */
static inline struct stack_choice
record_settings__stack_copy(const struct record_settings *settings, u32 size)
{
	if (settings->stacks.method == STACKS_SNAPSHOT)
		return settings->stacks;
	return (struct stack_choice){ STACKS_REDACTED_SNAPSHOT, size };
}

/*
 * Completes the attributes of every event. Returns the place of the *tracker*, the one that also
 * reports on tasks and mappings. Where the first event does not cover all CPUs, that is a new one.
 */
u32 record_settings__apply(const struct record_settings *settings, event_list *events);

/*
 * If the event excludes the kernel, this excludes it from call chains too, which needs no rights.
 */
static inline void attr__restrict_callchain(struct perf_event_attr *attr)
{
	if (attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->exclude_callchain_kernel = 1;
}
