// SPDX-License-Identifier: GPL-2.0-only
/* One function in detail: its instructions and its source lines, with their share of each event. */
#pragma once

#include "annotate/profile.h"
#include "annotate/sources.h"

/* The events that are shown side by side. */
struct event_set {
	const char **names;
	size_t count;
	const u32 *columns; /* by the evsel's index; `count` or more for an event outside the set */
};

/* In both kinds of row, a percentage is of the event's period within the function. */
struct instruction_row {
	u64 address;
	const char *text;
	const char *file; /* NULL if unknown */
	u64 line;
	const char
		*source; /* the line's text, if the previous instruction is of another; or NULL */
	u64 *samples;
	double *percent;
};

struct line_row {
	const char *file; /* NULL if unknown: then the row is one instruction */
	u64 line;
	u64 address; /* of its first instruction with samples */
	u64 *samples;
	double *percent;
	size_t event_count;
};

struct listing {
	struct instruction_row *instructions;
	size_t instruction_count;
	struct line_row
		*lines; /* those with samples: by the first event's share, then the next's */
	size_t line_count;
};

/* The rows go in @arena. @sources is NULL to leave the source's text out. */
MUST_CHECK struct error *listing__make(struct listing *listing, const struct function *function,
				       const struct event_set *events, struct sources *sources,
				       struct arena *arena);

/* Adds the function's hits to @totals, which has a place for each of the events. */
void function__total(const struct function *function, const struct event_set *events,
		     struct hist_count *totals);
