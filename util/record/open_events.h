// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens all the events of a recording for all its threads. They write into one ring buffer for each
 * CPU. The rings belong to the first thread's *tracker*, the event that also reports tasks and
 * mappings. They stay valid after that thread exits.
 */
#pragma once

#include "base/notes.h"
#include "record/ring.h"
#include "record/sampler.h"
#include "record/targets.h"

struct open_event {
	cpu_list cpus;
	int cgroup;			   /* the folder of the event's cgroup, if it has one */
	VECTOR(struct sampler *) samplers; /* one for each thread that was still there */
	VECTOR(u64) ids;		   /* for each of those, one for each CPU */
	VECTOR(u64) listed_ids;		   /* those of its first opening, which the file lists */
	struct sampler *placeholder;	   /* see reopening.h; or NULL */
};

/* From this id on, the kernel's ids belong to the event at this position. */
struct reopening {
	u64 first_id;
	u32 event;
};

struct open_events {
	event_list *events;
	struct open_event *items; /* one for each event */
	u32 tracker;
	u32 ring_pages;
	struct ring *rings; /* one for each of the tracker's CPUs */
	VECTOR(struct reopening) reopenings;
};

/*
 * Opens @events, disabled, for @targets. Threads that start meanwhile are added to those. It
 * changes the events as far as the kernel requires: see refusal.h. @opened starts as zeros, and
 * needs open_events__close() even if this fails.
 */
MUST_CHECK struct error *open_events__open(struct open_events *opened,
					   const struct record_settings *settings,
					   event_list *events, struct targets *targets,
					   struct notes *notes);
void open_events__close(struct open_events *opened);

/* Keeps the samplers of the first @threads threads. */
void open_event__close_samplers(struct open_event *one, size_t threads);

/* Gives the new samplers of event @index their rings and filter, and notes their ids. */
MUST_CHECK struct error *open_events__connect(struct open_events *opened, u32 index);

/*
 * Finds out whether the kernel would accept @events under @settings, and starts nothing. It changes
 * the events as open_events__open() does.
 */
MUST_CHECK struct error *open_events__probe(const struct record_settings *settings,
					    event_list *events);

/*
 * Starts the events that don't start with the command. With @is_paused, only those of no samples.
 */
MUST_CHECK struct error *open_events__enable(struct open_events *opened, bool is_paused);
void open_events__disable(struct open_events *opened);

/* Switches the event at position @index on or off, in every thread. It must lead its own group. */
void open_events__switch(const struct open_events *opened, u32 index, bool is_on);

/* Switches the events that sample: all of them, or those called @name. False if there are none. */
bool open_events__switch_named(const struct open_events *opened, const char *name, bool is_on);

static inline size_t open_events__ring_count(const struct open_events *opened)
{
	return opened->items[opened->tracker].cpus.count;
}

/* Which of the rings is that of @cpu. */
static inline size_t open_events__ring_place(const struct open_events *opened, u32 cpu)
{
	const cpu_list *cpus = &opened->items[opened->tracker].cpus;

	return PARTITION_POINT(i, cpus->count, cpus->items[i] < cpu);
}
