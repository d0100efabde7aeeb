// SPDX-License-Identifier: GPL-2.0-only
/*
 * Declares the two scans of hardware memory samples. The first finds the shared lines.
 * c2c__analyse() then ranks those, and the second scan counts the details of the lines that will be
 * shown.
 */
#pragma once

#include "c2c/c2c.h"

/* Returns the sample's physical address, or 0 if none was recorded. */
static inline u64 c2c_physical_address(const struct sample *sample)
{
	return evsel__samples(sample->stamp.evsel, PERF_SAMPLE_PHYS_ADDR) ? sample->physical_address
									  : 0;
}

static inline bool c2c__wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return !evsel__is_allocation(evsel);
}

/* Fills `shared_lines`, with none shown, the HITMs of `windows`, and the evidence's heap. */
MUST_CHECK struct error *c2c__find_shared_lines(struct c2c *c2c);

/* Fills `totals`, `on_shared_lines`, `sites` and the evidence, but does not sum their counts up. */
MUST_CHECK struct error *c2c__count_sites(struct c2c *c2c);
