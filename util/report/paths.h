// SPDX-License-Identifier: GPL-2.0-only
/* Names the stacks that a scan has counted, and merges those that read the same into paths. */
#pragma once

#include "report/report.h"

/* Turns the report's hists into its paths, and adds to @totals, which has an item for each event.
 */
MUST_CHECK struct error *report__find_paths(struct report *report, struct hist_count *totals);
