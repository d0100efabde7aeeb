// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives names to the stacks that a scan has counted. Stacks with the same names are merged into one
 * *path* (see report.h).
 */
#pragma once

#include "report/report.h"

/* Turns the report's hists into its paths. It also adds to @totals, an array by event. */
MUST_CHECK struct error *report__find_paths(struct report *report, struct event_total *totals);
