// SPDX-License-Identifier: GPL-2.0-only
/* Sums a report's paths into the rows of one table, and puts those in order. */
#pragma once

#include "report/report.h"

/* Fills the rows of @table, whose events and totals are set. */
void report_table__fill(struct report_table *table, struct report *report);
