// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the call tree of a report's row, one level at a time and only on request.
 *
 * A row has a *suffix* for each stack that passes through it (see report.h). A node is a range of
 * those suffixes that start with the same frames. Opening a node sorts its range in place. So a
 * tree owns no memory, and nodes stay valid whatever is opened later.
 */
#pragma once

#include "report/report.h"

struct call_node {
	struct graph_function function; /* zeros at the root */
	const struct report_table *table;
	struct hist_count total, self; /* self: of the suffixes that end here */
	double percent;
	struct path_suffix *suffixes;
	size_t suffix_count;
	size_t depth; /* 0 at the root */
	enum graph_order order;
};

typedef VECTOR(struct call_node) call_nodes;

struct call_node call_node__root(const struct report_row *row);

/*
 * Returns a tree of the row's callees, with GRAPH_FROM_CALLER, or else of its callers. The root
 * stands for the row's function. Its suffixes lie in @arena.
 */
struct call_node call_node__neighbours(const struct report_row *row, enum graph_order order,
				       struct arena *arena);

/* Fills empty @children with those that reach the threshold, hottest first. */
void call_node__open(const struct call_node *node, call_nodes *children);

/* Fills empty @ends with the nodes whose self reaches the threshold, hottest first. */
void call_node__find_ends(const struct call_node *root, call_nodes *ends);

/* The function at @level of the way from the root to @node; the first is at 0. */
const struct graph_function *call_node__ancestor(const struct call_node *node, size_t level);
