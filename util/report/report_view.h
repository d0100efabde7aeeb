// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a report into a view. Each table has a section "rows" of report_rows. A row opens into a
 * section "calls" of call_nodes, and each of those opens into the next level.
 */
#pragma once

#include "report/report.h"
#include "ui/view.h"

/* Adds "tables", whose rows are report_tables and open into their "rows". */
void report__add_to_view(struct report *report, struct view *view);
