// SPDX-License-Identifier: GPL-2.0-only
/*
 * A profile as a view, for one set of events. Its section "symbols" has symbol_rows, hottest first;
 * each opens into "lines" and "instructions", whose rows are those of listing.h. So a function is
 * disassembled only when it is shown, and only one is in memory at a time.
 */
#pragma once

#include "annotate/listing.h"
#include "ui/view.h"

struct symbol_row {
	const char *name, *dso, *path;
	u64 address;
	u64 *samples, *periods;
	size_t event_count;
	const struct function *function;
};

/* A run of the recording's events. Those that only carry side-band records are left out. */
struct event_range {
	size_t first, count;
};

/* @profile, @evlist and @sources, which is NULL for no source text, outlive the view. */
void annotate__view(const struct profile *profile, const struct evlist *evlist,
		    struct event_range range, struct sources *sources, struct view *view);
