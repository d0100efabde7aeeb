// SPDX-License-Identifier: GPL-2.0-only
/* Holds the user's options for a recording, and applies them to the attributes of its events. */
#pragma once

#include "record/control.h"
#include "record/event.h"
#include "record/rotation.h"
#include "record/workload.h"

struct clock_choice {
	bool is_chosen; /* else it is the kernel's default for events */
	clockid_t id;
};

/* All zeros are the defaults. */
struct record_settings {
	const char *output; /* "-" for standard output */
	char **command;	    /* or NULL */

	struct launch_options launch;

	/* Whom to record. With none of these, the command, or everything if there is no command. */
	bool all_cpus;
	const char *cpus, *pids, *tids; /* lists */
	bool no_inherit;

	/*
	 * The report draws conclusions about a whole program. So -p takes the existing descendants
	 * too, and processes that the command leaves running are named.
	 */
	bool wants_whole_program;

	/* The command runs only to be measured, so it need not finish if recording fails. */
	bool is_control_run;

	struct control_options control;
	struct rotation_options rotation;
	u64 most_bytes; /* the recording ends at this size; 0: never */

	/* The user's choices for every event. A source may add more to its own events. */
	u64 frequency, period;
	struct stack_choice stacks;
	bool with_address, with_weight, with_raw, with_physical_address, with_cpu;
	bool with_identifier, with_data_page_size, with_code_page_size;
	bool with_cgroups, with_switches, with_namespaces, with_thread_counts;
	bool only_user, only_kernel, only_user_stacks, only_kernel_stacks;
	u64 user_registers, interrupt_registers;
	u64 branch_types;
	struct clock_choice clock;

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

/* Whether the events pass on to the threads and processes that the recorded ones start. */
static inline bool record_settings__inherits(const struct record_settings *settings)
{
	return !settings->no_inherit && !record_settings__is_system_wide(settings) &&
	       !settings->tids;
}

/* Returns a redacted copy of @size bytes, unless the user asked for whole copies. */
static inline struct stack_choice
record_settings__stack_copy(const struct record_settings *settings, u32 size)
{
	if (settings->stacks.method == STACKS_SNAPSHOT)
		return settings->stacks;
	return (struct stack_choice){ STACKS_REDACTED_SNAPSHOT, .snapshot_size = size };
}

/*
 * Completes the attributes of every event. Returns the place of the *tracker*, the one that also
 * reports on tasks and mappings. Where the first event could miss some of those, that is a new one.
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
