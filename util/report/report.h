// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements the analysis behind `perfline report`. It sums a recording's samples by the sort keys,
 * into a table of rows for each event or group of events.
 *
 * Stacks that have the same names are merged into *paths*, from which flame graphs and exports can
 * be made. A row only lists the paths that pass through it: call_tree.h makes a tree of them.
 */
#pragma once

#include <regex.h>

#include "hists/stacks.h"
#include "report/labels.h"
#include "ui/view.h"

/* A stack of names, and the samples that had it. */
struct path {
	const struct named_frame *frames; /* innermost first */
	size_t depth;			  /* 0 if stacks are absent or not needed */
	const struct labels *task, *ip;
	size_t event; /* the evsel's index */
	struct hist_count count;
	u64 kernel_period;
	u64 latency; /* each sample's period, divided by the threads that ran then */
};

/* The part of a path that a row's call tree shows. */
struct path_suffix {
	u32 path;
	u32 start;			   /* frames to skip, counted in the graph's order */
	const struct graph_function *next; /* private to call_tree.c */
};

enum {
	FIGURE_COUNT = REPORT_FIELD_COUNT - SORT_KEY_COUNT
};

/* Where a row's arrays have that figure. */
#define FIGURE(field) ((field)-SORT_KEY_COUNT)

/* Its arrays have an item for each of the table's events. */
struct report_row {
	const char *texts[SORT_KEY_COUNT];     /* NULL for what is no sort key */
	const struct graph_function *function; /* with the dso and symbol, if that is a sort key */
	const char *line_text;		       /* as in its labels */
	const char *const *field_values;       /* for the table's `fields`, or NULL */
	const struct report_table *table;
	u64 *amounts[FIGURE_COUNT];	/* by figure; NULL for a rare one that is not asked for */
	double *percents[FIGURE_COUNT]; /* the same, of the event's total */
	VECTOR(struct path_suffix) suffixes; /* of the table's first event */
	size_t height;			     /* the most frames from the row to the end of a path */
	size_t last_path;		     /* that was counted, plus one */

	/* In a hierarchy: the text of its own level, and the rows of the next. */
	const char *level_text;
	const struct report_row *children;
	size_t child_count;
};

/* What percentages are of. */
struct event_total {
	struct hist_count count;
	u64 latency;
};

struct report_table {
	const struct report *report;
	const char *name;
	struct evsel *const *evsels;
	const char **events; /* their names */
	size_t first_event, event_count;
	struct event_total *totals;	/* by event */
	field_names fields;		/* of its first event, if they are sort keys */
	struct hist_count shown;	/* of all its events, after every filter */
	VECTOR(struct report_row) rows; /* hottest first */
	struct report_row
		root; /* its children are the top of the hierarchy, if that is asked for */
};

/* All zeros is empty. Once built it must not move, and it needs its input. */
struct report {
	struct report_options options; /* settled */
	VECTOR(struct report_table) tables;
	VECTOR(struct path) paths; /* in no order */
	u64 lost_samples;
	struct report *folded; /* once a view has asked for it; else NULL */
	struct analysis_input *input;
	struct hists hists; /* until the paths have been made of them */
	struct labeller labeller;
	struct sample_keys sample_keys;
	regex_t parent_pattern;
	struct interner stacks;
	struct arena arena;
};

#define AUTO_REPORT GUARD(report__exit) struct report

/* Has @scan build the report. Some sort keys take a scan of their own first. */
MUST_CHECK struct error *report__subscribe(struct report *report, struct analysis_input *input,
					   const struct report_options *options, struct scan *scan);

/* The same, in a scan of its own. */
MUST_CHECK struct error *report__build(struct report *report, struct analysis_input *input,
				       const struct report_options *options);
void report__exit(struct report *report);

/*
 * Fills the empty @folded with the same samples, but without the frames of libraries and the
 * kernel, whose time goes to their callers. @whole must be interactive or compared, and outlive
 * @folded.
 */
void report__fold(struct report *folded, const struct report *whole);

/* Returns the column of a key or a figure, for a section of report_rows. */
struct column report_field__column(enum report_field field, const struct report_options *options);

/* The frame at @position, counted in that @order. */
static inline const struct named_frame *path__frame(const struct path *path, enum graph_order order,
						    size_t position)
{
	return &path->frames[order == GRAPH_FROM_CALLER ? path->depth - 1 - position : position];
}
