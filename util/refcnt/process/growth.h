// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reports on a program that is still running. Its objects are then mostly in use, so one report
 * says little. What has grown from one report to the next points to the leak.
 */
#pragma once

#include "refcnt/report.h"

struct get_totals {
	u64 objects, references;
};

DEFINE_MAP(totals_by_name, const char *, struct get_totals);

/* What the last report found. All zeros is the state before the first. */
struct growth_baseline {
	u32 reports;
	struct interner names;
	struct totals_by_name totals; /* by class, and by class and get */
};

/* Leaves it all zeros. */
void growth_baseline__exit(struct growth_baseline *baseline);

/* The first call prints all objects, and each later one what has grown since the one before. */
void report_growth(struct report_request request, struct growth_baseline *baseline);
