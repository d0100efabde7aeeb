// SPDX-License-Identifier: GPL-2.0-only
/* The tracepoints that tell of locks. */
#pragma once

#include "base/notes.h"
#include "record/settings.h"

struct lock_event_request {
	const struct event_sources *sources;
	struct record_settings *settings; /* gains a futex watch, where one can help */
	bool skips_holders;		  /* of the kernel's locks */
};

/*
 * For the kernel's locks, appends LOCKDEP's events where the kernel can time waits with them, and
 * else those of contention. For user space, appends those of futex(). Notes what must be left out.
 */
MUST_CHECK struct error *
lock_events__add(event_list *events, const struct lock_event_request *request, struct notes *notes);
