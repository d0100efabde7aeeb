// SPDX-License-Identifier: GPL-2.0-only
/*
 * Implements the analysis behind `perfline report`. It sums a recording's samples by the sort keys,
 * into a table of rows for each event or group of events.
 *
 * Stacks that have the same names are merged into *paths*, from which flame graphs and exports can
 * be made. A row only lists the paths that pass through it: call_tree.h makes a tree of them.
 */
#pragma once

#include "hists/stacks.h"
#include "report/labels.h"

/* A stack of names, and the samples that had it. */
struct path {
	const struct named_frame *frames; /* innermost first */
	size_t depth;			  /* 0 if stacks are absent or not needed */
	const struct labels *task, *ip;
	size_t event; /* the evsel's index */
	struct hist_count count;
};

/* The part of a path that a row's call tree shows. */
struct path_suffix {
	u32 path;
	u32 start;			   /* frames to skip, counted in the graph's order */
	const struct graph_function *next; /* private to call_tree.c */
};

/* Its arrays have an item for each of the table's events. */
struct report_row {
	const char *texts[SORT_KEY_COUNT];     /* NULL for what is no sort key */
	const struct graph_function *function; /* with the dso and symbol, if that is a sort key */
	const struct report_table *table;
	u64 *samples, *period;		     /* of its own */
	u64 *total_period;		     /* with its children's, if they are shown */
	double *self, *total;		     /* the periods in percent */
	VECTOR(struct path_suffix) suffixes; /* of the table's first event */
	size_t height;			     /* the most frames from the row to the end of a path */
	size_t last_path;		     /* that was counted, plus one */
};

struct report_table {
	const struct report *report;
	const char *name;
	struct evsel *const *evsels;
	const char **events; /* their names */
	size_t first_event, event_count;
	struct hist_count *totals;	/* by event: what percentages are of */
	struct hist_count shown;	/* of all its events, after every filter */
	VECTOR(struct report_row) rows; /* hottest first */
};

/* All zeros is empty. Once built it must not move, and it needs its input. */
struct report {
	struct report_options options; /* settled */
	VECTOR(struct report_table) tables;
	VECTOR(struct path) paths; /* in no order */
	u64 lost_samples;
	struct analysis_input *input;
	struct hists hists; /* until the paths have been made of them */
	struct labeller labeller;
	struct interner stacks;
	struct arena arena;
};

#define AUTO_REPORT GUARD(report__exit) struct report

/* Has @scan build the report. */
void report__subscribe(struct report *report, struct analysis_input *input,
		       const struct report_options *options, struct scan *scan);

/* The same, in a scan of its own. */
MUST_CHECK struct error *report__build(struct report *report, struct analysis_input *input,
				       const struct report_options *options);
void report__exit(struct report *report);

/* The frame at @position, counted in the graph's order. */
static inline const struct named_frame *
path__frame(const struct path *path, const struct graph_options *graph, size_t position)
{
	return &path->frames[graph->order == GRAPH_FROM_CALLER ? path->depth - 1 - position
							       : position];
}
