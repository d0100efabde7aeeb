// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shows a function as source code, with all its lines in order. The cost of a line includes the
 * code that was inlined there. A line with inlined code opens into a section "inlined", which has
 * the same kind of rows.
 */
#pragma once

#include "annotate/listing.h"
#include "ui/view.h"

struct source_row {
	const char *function; /* NULL if unknown */
	const char *file;     /* NULL for code without line information */
	u64 line;
	const char *text;    /* NULL if unreadable: then only lines with a cost have rows */
	const char *inlines; /* the function of its costliest inlined instruction, or NULL */
	bool has_cost;
	struct cost cost;

	struct site *sites; /* private */
	size_t site_count;
};

/* The columns of a `struct cost` called `cost` in @row. */
/* clang-format off */
#define COST_COLUMNS(row) \
	{ "percent", "Percent", CELL_PERCENTS, ROLE_MEASURE, offsetof(row, cost.percent), 7, \
	  "its share of each event" }, \
	{ "samples", NULL, CELL_COUNTS, ROLE_MEASURE, offsetof(row, cost.samples), 0, "its samples" }, \
	{ "period", NULL, CELL_COUNTS, ROLE_MEASURE, offsetof(row, cost.periods), 0, "their periods" }, \
	{ "callee_samples", NULL, CELL_COUNTS, ROLE_MEASURE, offsetof(row, cost.callee_samples), 0, \
	  "the samples in what it calls" }, \
	{ "callee_percent", "Callees", CELL_PERCENTS, ROLE_MEASURE, offsetof(row, cost.callee_percent), 7, \
	  "their share of the recording" }
/* clang-format on */

/* The callees' two come last, and are left out where no stacks were counted. */
#define SECTION_COST_COLUMNS(array, events)                                                    \
	.columns = (array), .column_count = ARRAY_SIZE(array) - ((events)->has_calls ? 0 : 2), \
	.series = (events)->names, .series_count = (events)->count

struct amount cost__amount(const struct cost *cost, const struct shown_events *events,
			   size_t event);

/* Returns the amount of @count, which includes callees, but at most the recording's total. */
struct amount shown_events__inclusive_amount(const struct shown_events *events, size_t event,
					     struct hist_count count);
struct amount cost__inclusive_amount(const struct cost *cost, const struct shown_events *events,
				     size_t event);

/*
 * Adds the section "source". @listing outlives the view. Where a library's function only wraps the
 * program's own code, as std::thread wraps a lambda, the section shows that code. It opens at the
 * listing's focus, or else with @opens_here at its hottest line.
 */
void source_view__add(const struct listing *listing, bool opens_here, struct view *view);
