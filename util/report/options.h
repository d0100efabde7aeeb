// SPDX-License-Identifier: GPL-2.0-only
/*
 * Declares and parses the options of `report`, such as its sort keys and the style of call graphs.
 */
#pragma once

#include "base/error.h"

enum sort_key {
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_CPU,
	SORT_DSO,
	SORT_SYMBOL,
	SORT_SRCLINE,
	SORT_SRCFILE,
	SORT_KEY_COUNT,
};

struct sort_key_words {
	const char *name, *heading;
};

extern const struct sort_key_words sort_key_words[SORT_KEY_COUNT];

struct sort_order {
	enum sort_key keys[SORT_KEY_COUNT];
	size_t count;
};

enum graph_style {
	GRAPH_TREE,
	GRAPH_FRACTAL, /* a tree whose percentages are of the parent's callees */
	GRAPH_FLAT,
	GRAPH_FOLDED,
	GRAPH_NONE,
};

enum graph_order {
	GRAPH_USUAL_ORDER, /* from the caller with children, and else from the callee */
	GRAPH_FROM_CALLER,
	GRAPH_FROM_CALLEE,
};

enum graph_key {
	GRAPH_BY_FUNCTION,
	GRAPH_BY_LINE,
};

enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_SAMPLES,
};

struct graph_options {
	enum graph_style style;
	enum graph_order order;
	enum graph_key key;
	enum graph_value value;
	bool has_threshold;
	double threshold;   /* in percent */
	size_t print_limit; /* of the branches at one place; 0 for all */
};

/* All zeros are the defaults. */
struct report_options {
	struct sort_order sort;
	struct graph_options graph;
	const char *dsos, *symbols; /* lists with commas, or NULL */
	const char *symbol;	    /* one function, as name__matches() takes it, or NULL */
	double percent_limit;
	unsigned int max_stack;
	bool groups_all, hides_children, hides_inlined, shows_samples, shows_period;
};

/* For OPT_CALLBACK: they fill a sort_order and a graph_options. */
MUST_CHECK struct error *sort_order__parse(void *order, const char *text);
MUST_CHECK struct error *graph_options__parse(void *options, const char *text);

bool sort_order__has(const struct sort_order *order, enum sort_key key);

/* Whether the report depends on the stacks, if the recording has any. */
static inline bool report_options__show_stacks(const struct report_options *options)
{
	return !options->hides_children || options->graph.style != GRAPH_NONE;
}

/* Replaces each default with its actual value, which depends on whether there are stacks. */
void report_options__resolve_defaults(struct report_options *options, bool has_stacks);
