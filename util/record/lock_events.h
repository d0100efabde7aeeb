// SPDX-License-Identifier: GPL-2.0-only
/* The tracepoints that tell of locks. */
#pragma once

#include "record/event.h"

/* Appends LOCKDEP's where the kernel can time waits with them, and else those of contention. */
MUST_CHECK struct error *lock_events__add(event_list *events, const struct event_sources *sources);
