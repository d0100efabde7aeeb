// SPDX-License-Identifier: GPL-2.0-only
/* The events with which Intel and AMD processors sample loads and stores. */
#pragma once

#include "record/event.h"

struct memory_options {
	unsigned int latency; /* loads that take fewer cycles are not sampled; 0 for the default */
	bool only_user, only_kernel;
};

/* Appends them, with all the sample fields that c2c needs; none if the machine has none. */
MUST_CHECK struct error *memory_events__add(event_list *events, const struct event_sources *sources,
					    const struct memory_options *options);
