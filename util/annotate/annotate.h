// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the view that `annotate` shows for a set of events.
 *
 * The section "symbols" lists the functions, hottest first. Each of its rows opens into the
 * sections "lines" and "instructions" (listing.h) and "source" (source_view.h). A row also has
 * "source_notes" if source text is missing or may be out of date. A function is disassembled only
 * when its row is opened, so only one is in memory at a time.
 */
#pragma once

#include "annotate/source_view.h"

struct symbol_row {
	const char *name, *dso, *path;
	u64 address;
	u64 *samples, *periods;
	double *percents;
	size_t event_count;
	const struct annotated_function *function;
};

/* A range of the recording's events. Those that only carry side-band records are skipped. */
struct event_range {
	size_t first, count;
};

/* With all zeros, everything is shown. */
struct annotate_options {
	struct listing_options listing;
	struct source_options sources;
	double percent_limit; /* of the recording, below which a function is left out */
	bool skips_empty;     /* events */
	bool lists_callers;   /* functions whose only cost is their callees' */
	bool opens_on_source; /* in the browser, and not on the instructions */
	bool is_compared;     /* with another recording */
	bool no_source_text, no_source_view, no_callees;
};

/* The state that a recording's views share. It must outlive them, and `input` must outlive it. */
struct annotator {
	struct analysis_input *input;
	struct annotate_options options;
	struct profile profile;
	struct sources sources;
};

#define AUTO_ANNOTATOR GUARD(annotator__exit) struct annotator

/* Does not read the recording yet. */
void annotator__init(struct annotator *annotator, struct analysis_input *input,
		     const struct annotate_options *options);
void annotator__exit(struct annotator *annotator);

/* Makes the sampled source files known to the namer, which can then shorten their paths. */
void annotator__add_files(const struct annotator *annotator);

/* Adds the section "symbols". Call profile__count() and profile__choose() first. */
void annotator__view(struct annotator *annotator, struct event_range range, struct view *view);

/*
 * Adds the sections that a symbol opens into, for the function around @address and the events in
 * it. They open at @address, unless it is the function's start. It need not have samples. The first
 * call scans the recording.
 */
MUST_CHECK struct error *annotator__view_function(struct annotator *annotator, struct dso *dso,
						  u64 address, struct view *view);
