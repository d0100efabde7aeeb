// SPDX-License-Identifier: GPL-2.0-only
/*
 * A report as a view. A section "rows" holds report_rows, which open into a section "calls" of
 * call_nodes, which open in turn.
 */
#pragma once

#include "report/report.h"
#include "ui/view.h"

/* Adds "tables", whose rows are report_tables and open into their "rows". */
void report__add_to_view(const struct report *report, struct view *view);
