// SPDX-License-Identifier: GPL-2.0-only
/*
 * Disassembles one function, and works out the share of each event that fell on each of its
 * instructions and source lines. Set the first members of a struct listing, and then call
 * listing__make().
 */
#pragma once

#include "annotate/profile.h"
#include "names/sources.h"

enum percent_type {
	PERCENT_LOCAL_PERIOD, /* of the function's */
	PERCENT_LOCAL_HITS,
	PERCENT_GLOBAL_PERIOD, /* of the recording's */
	PERCENT_GLOBAL_HITS,
};

/* All zeros are the defaults. */
struct listing_options {
	enum percent_type percent_type;
	bool is_intel;
	bool shows_bytes;
	size_t name_width; /* to which names within a row are shortened; 0 to keep them whole */
};

/* The events that are shown side by side. */
struct shown_events {
	const char **names;
	struct hist_count *totals; /* of all code */
	bool *are_times;	   /* whether its periods are nanoseconds */
	bool *skids;		   /* whether its samples land after their cause */
	size_t count;
	const u32 *columns; /* of the `event_span` evsels from `first_event` on */
	size_t first_event, event_span;
	bool has_calls;
};

/* Returns the column of the evsel with index @event, or at least `count` if it is not shown. */
static inline u32 shown_events__column(const struct shown_events *events, size_t event)
{
	size_t place = event - events->first_event;

	return place < events->event_span ? events->columns[place] : UINT32_MAX;
}

/* Each member is an array by event. A callee's percentage is always of the whole recording. */
struct cost {
	u64 *samples, *periods;
	double *percent;
	u64 *callee_samples, *callee_periods;
	double *callee_percent;
};

struct instruction_row {
	u64 address;
	const char *text;
	const char *bytes; /* in hex, if asked for */
	u64 target;	   /* of a jump within the function, or absent */
	u64 cause_of; /* the hot instruction whose samples this one probably earned, or absent */
	bool is_target;
	const char *file; /* NULL if unknown */
	u64 line;
	const char *source; /* the line's text, where the line begins; or NULL */
	bool lacks_source;  /* the line begins here, but its text can't be had */
	bool has_cost;
	struct cost cost;
};

struct line_row {
	const char *file; /* NULL if unknown: then the row is one instruction */
	u64 line;
	u64 address; /* of its first instruction with samples */
	struct cost cost;
	size_t event_count;
	const char *text; /* NULL if it can't be read */
};

struct listing {
	/* Set by the caller. */
	const struct annotated_function *function;
	struct namer *namer;
	const struct shown_events *events;
	const struct listing_options *options;
	struct sources *sources; /* NULL to leave the source's text out */

	bool lists_calls; /* `lines` also has those whose only cost is in what they call */
	u64 focus;	  /* an address within the instruction to open at, or 0 */

	struct hist_count *totals; /* of the function */
	struct cost no_cost;	   /* shared by the rows that have none */
	struct instruction_row *instructions;
	size_t instruction_count;
	struct line_row *lines; /* those with samples, hottest first */
	size_t line_count;
};

/* The rows go in @arena. */
MUST_CHECK struct error *listing__make(struct listing *listing, struct arena *arena);

/* Returns the text of a line that the function has code from, or NULL. */
const char *listing__source_text(const struct listing *listing, const char *file, u32 line);

/* Returns the instruction that holds the listing's focus, or NULL. */
const struct instruction_row *listing__focus(const struct listing *listing);

struct cost listing__new_cost(const struct listing *listing, struct arena *arena);

/* Adds @part to @sum. It recomputes the percentages, so that equal costs compare equal. */
void listing__add_cost(const struct listing *listing, const struct cost *sum,
		       const struct cost *part);

/* Adds the function's own hits to @totals, which has a place for each of the events. */
void function__total(const struct annotated_function *function, const struct shown_events *events,
		     struct hist_count *totals);
