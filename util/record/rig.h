// SPDX-License-Identifier: GPL-2.0-only
/*
 * All the events of a recording, open for all its threads, and writing into one ring for each CPU.
 * The rings belong to the tracker of the first thread, and outlast that thread.
 */
#pragma once

#include "base/notes.h"
#include "record/procfs.h"
#include "record/ring.h"
#include "record/sampler.h"
#include "record/settings.h"

struct rigged_event {
	cpu_list cpus;
	VECTOR(struct sampler *) samplers; /* one for each thread that was still there */
	VECTOR(u64) ids;		   /* for each of those, one for each CPU */
};

struct rig {
	event_list *events;
	struct rigged_event *rigged; /* one for each event */
	u32 tracker;
	u32 ring_pages;
	struct ring *rings; /* one for each of the tracker's CPUs */
};

/*
 * Opens @events, disabled, for @tids, which may be just ALL_THREADS, and gains those that start
 * meanwhile. It changes the events as far as the kernel requires: see refusal.h. @rig starts as
 * zeros, and needs rig__close() even if this fails.
 */
MUST_CHECK struct error *rig__open(struct rig *rig, const struct record_settings *settings,
				   event_list *events, pid_list *tids, struct notes *notes);
void rig__close(struct rig *rig);

/*
 * Finds out whether the kernel would accept @events under @settings, and starts nothing. It changes
 * the events as rig__open() does.
 */
MUST_CHECK struct error *rig__probe(const struct record_settings *settings, event_list *events);

/* Starts the events that don't start with the command. */
MUST_CHECK struct error *rig__enable(struct rig *rig);
void rig__disable(struct rig *rig);

static inline size_t rig__ring_count(const struct rig *rig)
{
	return rig->rigged[rig->tracker].cpus.count;
}

/* Which of the rings is that of @cpu. */
static inline size_t rig__ring_place(const struct rig *rig, u32 cpu)
{
	const cpu_list *cpus = &rig->rigged[rig->tracker].cpus;

	return PARTITION_POINT(i, cpus->count, cpus->items[i] < cpu);
}
