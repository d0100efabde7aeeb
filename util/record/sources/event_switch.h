// SPDX-License-Identifier: GPL-2.0-only
/*
 * Switches a recording's events off and on for the throttle (throttle.h). An event is off while any
 * of its `throttles` is among the present *reasons*. It is closed where disabling would not stop
 * its cost (record/reopening.h).
 *
 * A THROTTLE and an UNTHROTTLE record enclose each pause of the kernel's contention events, with
 * the id of the first of those. Two more, with the id of sched:sched_switch, enclose each time in
 * which new threads inherit no tracepoints. The pauses of WAKE_UP_EVENT are marked likewise.
 */
#pragma once

#include "record/source.h"

struct switched_event {
	bool is_off, is_closed;
	bool ignores_disabling; /* the kernel has sampled it while it was disabled */
	u64 off_since;
};

/* It starts as zeros. */
struct event_switch {
	const event_list *events;
	struct switched_event *states;	  /* one for each event */
	const struct event *wait_begins;  /* the first contention event, or NULL */
	const struct event *sleep_begins; /* sched:sched_switch, or NULL */
	const struct event *wake_ups;	  /* WAKE_UP_EVENT, or NULL */
	unsigned int reasons;		  /* of enum throttle_reason */

	pid_list reopened_for; /* the threads for which events were last opened again */
	u64 reopened_time;

	/* Some thread may lack those events. Setting THROTTLE_THREAD_STARTS clears this. */
	bool is_incomplete;
};

/* All of @events must be on. They outlive the switch. */
void event_switch__init(struct event_switch *switcher, const event_list *events);
void event_switch__exit(struct event_switch *switcher);

/* Must be given every record. */
void event_switch__see_record(struct event_switch *switcher, const struct record *record,
			      const struct stamp *stamp);

/* Whether event_switch__set() would have nothing to do. */
bool event_switch__is_set(const struct event_switch *switcher, unsigned int reasons);

/* Makes @reasons the present ones. */
void event_switch__set(struct event_switch *switcher, const struct source_context *context,
		       unsigned int reasons);

/* Whether the kernel's contention events are off for @reasons. */
static inline bool reasons__pause_contention(unsigned int reasons)
{
	return reasons & (THROTTLE_SPINLOCKS | THROTTLE_THREAD_STARTS);
}
