// SPDX-License-Identifier: GPL-2.0-only
/* Names an event from its attributes, as upstream perf does. */
#pragma once

#include "base/strbuf.h"
#include "data/format.h"

/*
 * Appends the name of a generic hardware, software or cache event, as in "L1-dcache-load-misses".
 * Returns false, and appends nothing, if @type and @config are not those of one.
 */
bool event_name__add_generic(struct strbuf *name, u32 type, u64 config);

/*
 * Appends a name for any event, with modifiers, as in "cycles:upp". @pmu is the name of the PMU
 * whose type the event has, or NULL.
 */
void event_name__add(struct strbuf *name, const struct perf_event_attr *attr, const char *pmu);
