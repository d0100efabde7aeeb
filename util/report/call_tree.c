// SPDX-License-Identifier: GPL-2.0-only
#include "report/call_tree.h"

#include <assert.h>

#include "base/radix_sort.h"

static const struct graph_options *graph_of(const struct call_node *node)
{
	return &node->table->report->options.graph;
}

static const struct path *path_of(const struct call_node *node, const struct path_suffix *suffix)
{
	return &node->table->report->paths.items[suffix->path];
}

/* NULL where the suffix has ended. */
static const struct graph_function *function_at(const struct call_node *node,
						const struct path_suffix *suffix, size_t level)
{
	const struct path *path = path_of(node, suffix);
	size_t position = suffix->start + level;

	return position < path->depth ? path__frame(path, node->order, position)->function : NULL;
}

const struct graph_function *call_node__ancestor(const struct call_node *node, size_t level)
{
	return function_at(node, node->suffixes, level);
}

static void weigh(struct call_node *node, u64 whole)
{
	for (size_t i = 0; i < node->suffix_count; i++) {
		const struct path_suffix *suffix = &node->suffixes[i];
		const struct path *path = path_of(node, suffix);

		hist_count__add(&node->total, path->count);
		if (suffix->start + node->depth == path->depth)
			hist_count__add(&node->self, path->count);
	}
	node->percent = percent_of(node->total.period, whole);
}

struct call_node call_node__root(const struct report_row *row)
{
	struct call_node root = { .table = row->table,
				  .suffixes = row->suffixes.items,
				  .suffix_count = row->suffixes.count,
				  .order = row->table->report->options.graph.order };

	weigh(&root, row->table->totals[0].count.period);
	return root;
}

/* The frames from the leaf up to the outermost of @function, or 1 if it is known by no frame. */
static size_t count_frames_to(const struct path *path, const struct graph_function *function)
{
	size_t count = path->depth;

	while (count > 1 && &path->frames[count - 1].labels->function != function)
		count--;
	return count;
}

struct call_node call_node__neighbours(const struct report_row *row, enum graph_order order,
				       struct arena *arena)
{
	struct call_node root = {
		.table = row->table,
		.suffixes = arena__new(arena, struct path_suffix, row->suffixes.count + 1),
		.suffix_count = row->suffixes.count,
		.order = order,
	};

	for (size_t i = 0; i < root.suffix_count; i++) {
		const struct path *path = path_of(&root, &row->suffixes.items[i]);
		size_t inner = count_frames_to(path, row->function);

		root.suffixes[i].path = row->suffixes.items[i].path;
		root.suffixes[i].start =
			(u32)(order == GRAPH_FROM_CALLER && inner ? path->depth - inner + 1
								  : inner);
	}
	weigh(&root, row->table->totals[0].count.period);
	return root;
}

/* A range that is in order stays as it is, which keeps the nodes within it valid. */
static void gather_suffixes(const struct call_node *node)
{
	for (size_t i = 0; i < node->suffix_count; i++)
		node->suffixes[i].next = function_at(node, &node->suffixes[i], node->depth);
	RADIX_SORT(node->suffixes, node->suffix_count, next);
}

static int compare_totals(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;

	return ORDER_BY(COMPARE(b->total.period, a->total.period),
			graph_function__compare(&a->function, &b->function));
}

static void find_children(const struct call_node *node, call_nodes *children)
{
	const struct graph_options *graph = graph_of(node);
	u64 whole = graph->style == GRAPH_FRACTAL ? node->total.period - node->self.period
						  : node->table->totals[0].count.period;

	if (percent_of(node->total.period - node->self.period, whole) < graph->threshold)
		return;
	gather_suffixes(node);
	for (size_t first = 0, end = 0; first < node->suffix_count; first = end) {
		const struct graph_function *function = node->suffixes[first].next;

		while (end < node->suffix_count && node->suffixes[end].next == function)
			end++;
		if (!function)
			continue;

		struct call_node child = { .function = *function,
					   .table = node->table,
					   .suffixes = &node->suffixes[first],
					   .suffix_count = end - first,
					   .depth = node->depth + 1,
					   .order = node->order };

		weigh(&child, whole);
		if (child.percent >= graph->threshold)
			vector__push(children, child);
	}
	vector__sort(children, compare_totals);
}

static void apply_print_limit(const struct graph_options *graph, call_nodes *nodes)
{
	nodes->count = MIN(nodes->count, graph->print_limit ?: SIZE_MAX);
}

void call_node__open(const struct call_node *node, call_nodes *children)
{
	assert(!children->count);
	find_children(node, children);
	apply_print_limit(graph_of(node), children);
}

static int compare_ends(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;
	int order = COMPARE(b->self.period, a->self.period);

	for (size_t level = 0; !order && level < MIN(a->depth, b->depth); level++) {
		const struct graph_function *in_a = call_node__ancestor(a, level);
		const struct graph_function *in_b = call_node__ancestor(b, level);

		order = in_a == in_b ? 0 : graph_function__compare(in_a, in_b);
	}
	return order ?: COMPARE(a->depth, b->depth);
}

void call_node__find_ends(const struct call_node *root, call_nodes *ends)
{
	assert(!ends->count);

	AUTO_FREE call_nodes pending = { 0 };

	vector__push(&pending, *root);
	while (pending.count) {
		struct call_node node = pending.items[--pending.count];
		AUTO_FREE call_nodes children = { 0 };

		find_children(&node, &children);
		vector__for_each(child, &children)
			vector__push(&pending, *child);
		node.percent = percent_of(node.self.period, node.table->totals[0].count.period);
		if (node.depth && node.self.samples && node.percent >= graph_of(root)->threshold)
			vector__push(ends, node);
	}
	vector__sort(ends, compare_ends);
	apply_print_limit(graph_of(root), ends);
}
