// SPDX-License-Identifier: GPL-2.0-only
/*
 * This source records memory accesses for c2c. Intel and AMD processors can sample loads and
 * stores. Where the processor can't, or where its samples would not show sharing, a timer samples
 * the registers instead.
 */
#pragma once

#include "base/notes.h"
#include "data/env.h"
#include "record/source.h"

struct memory_options {
	unsigned int latency; /* loads that take fewer cycles are not sampled; 0 for the default */
	bool only_user, only_kernel;
	bool forces_timer;
};

struct memory_request {
	const struct event_sources *sources;
	const struct env *host; /* only its processor matters */
	struct memory_options options;
	const struct record_settings *settings;
};

/* @options outlive the source. It calls memory_events__choose() for this machine. */
struct record_source memory_source(struct memory_options *options);

/* Has a timer's samples keep what it takes to work out the addresses that they accessed. */
void timer__sample_accesses(struct event *timer, const struct record_settings *settings);

/* Fills @events, unless the user has, and notes why if it falls back to the timer. */
MUST_CHECK struct error *memory_events__choose(event_list *events,
					       const struct memory_request *request,
					       struct notes *notes);

/* Appends the hardware's events, with the fields that c2c needs; none if the machine has none. */
MUST_CHECK struct error *memory_events__add(event_list *events, const struct event_sources *sources,
					    const struct memory_options *options);
