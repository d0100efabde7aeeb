// SPDX-License-Identifier: GPL-2.0-only
/* The two scans of c2c__analyse(), which ranks the shared lines between them. */
#pragma once

#include "c2c/c2c.h"

/* That of the sample, or 0. */
static inline u64 c2c_physical_address(const struct sample *sample)
{
	return evsel__samples(sample->stamp.evsel, PERF_SAMPLE_PHYS_ADDR) ? sample->physical_address
									  : 0;
}

/* Fills `shared_lines`, with none shown. */
MUST_CHECK struct error *c2c__take_census(struct c2c *c2c);

/* Fills `totals`, `on_shared_lines`, `sites` and `uses`, but does not sum their counts up. */
MUST_CHECK struct error *c2c__count_details(struct c2c *c2c);
