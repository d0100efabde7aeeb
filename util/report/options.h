// SPDX-License-Identifier: GPL-2.0-only
/*
 * Declares and parses the options of `report`, such as its sort keys and the style of call graphs.
 */
#pragma once

#include "base/error.h"

/* A column of the report: first the *keys*, which tell rows apart, and then the *figures*. */
enum report_field {
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_DSO,
	SORT_SYMBOL,
	SORT_PARENT,
	SORT_CPU,
	SORT_SRCLINE,
	SORT_SRCFILE,
	SORT_TIME,
	SORT_CGROUP,
	SORT_PARALLELISM,
	SORT_TRACE,
	SORT_TRACE_FIELDS, /* a column for each field of the tracepoint, or for each named one */
	SORT_KEY_COUNT,

	FIGURE_SELF = SORT_KEY_COUNT,
	FIGURE_CHILDREN,
	FIGURE_KERNEL,
	FIGURE_USER,
	FIGURE_LATENCY,
	FIGURE_LATENCY_CHILDREN,
	FIGURE_SAMPLES,
	FIGURE_PERIOD,
	REPORT_FIELD_COUNT,
};

struct report_field_words {
	const char *name, *heading;
};

extern const struct report_field_words report_field_words[REPORT_FIELD_COUNT];

enum {
	TRACE_NAMES_SIZE = 512
};

struct field_list {
	enum report_field keys[REPORT_FIELD_COUNT];
	size_t count;
	bool extends_default;		    /* it was given with a leading + */
	char trace_names[TRACE_NAMES_SIZE]; /* of tracepoints' fields, with commas; empty for all */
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
	struct field_list sort, fields; /* once resolved: the rows' order, and the columns */
	struct graph_options graph;
	const char *dsos, *symbols; /* lists with commas, or NULL */
	const char *symbol;	    /* one function, as name__matches() takes it, or NULL */
	const char *symbol_part;    /* that a row's function must have in its name, or NULL */
	const char *parent;	    /* a regular expression, or NULL */
	double percent_limit;
	u64 time_quantum_ns;
	unsigned int max_stack;
	bool groups_all, hides_children, hides_inlined, hides_unresolved, hides_orphans;
	bool shows_samples, shows_period, shows_modes, shows_latency;
	bool is_inverted, is_hierarchy;
	bool is_interactive; /* for the browser or a page, which tell libraries from own code */
	bool shows_own_time; /* in a short table of its own, above each that has children */
	bool is_compared;    /* with another recording, which takes the text of source lines */
	bool is_relative;    /* percentages are of the samples that pass the filters */
};

/* For OPT_CALLBACK: they fill a field_list, a graph_options and a u64. */
MUST_CHECK struct error *field_list__parse(void *list, const char *text);
MUST_CHECK struct error *graph_options__parse(void *options, const char *text);
MUST_CHECK struct error *time_quantum__parse(void *ns, const char *text);

bool field_list__has(const struct field_list *list, enum report_field field);

/* Whether the report depends on the stacks, if the recording has any. */
static inline bool report_options__need_stacks(const struct report_options *options)
{
	return !options->hides_children || options->graph.style != GRAPH_NONE || options->parent ||
	       options->hides_orphans || field_list__has(&options->sort, SORT_PARENT) ||
	       field_list__has(&options->fields, SORT_PARENT);
}

/* Replaces each default with its actual value, which depends on whether there are stacks. */
void report_options__resolve_defaults(struct report_options *options, bool has_stacks);
