// SPDX-License-Identifier: GPL-2.0-only
/* The first half of building a report: counts the stacks, and names and filters them. */
#pragma once

#include "report/report.h"

/* Fills the report's paths, and @totals, which has an item for each event. */
MUST_CHECK struct error *report__find_paths(struct report *report, struct session *session,
					    struct hist_count *totals);
