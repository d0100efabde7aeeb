// SPDX-License-Identifier: GPL-2.0-only
#include "report/call_view.h"

#include "report/call_tree.h"

#define NODE(member) offsetof(struct call_node, member)

static const struct column call_columns[] = {
	{ "percent", "Share", CELL_PERCENT, ROLE_MEASURE, NODE(percent), 0,
	  "of the stacks that come this way" },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, NODE(total.samples), 0,
	  "that come this way" },
	{ "period", NULL, CELL_COUNT, ROLE_MEASURE, NODE(total.period), 0,
	  "the sum of their periods" },
	{ "function", "Function", CELL_TEXT, ROLE_NAME, NODE(function.name), -1,
	  "the next on the stack" },
};

bool graph_function__code(const struct graph_function *function, struct code_ref *code)
{
	if (!function || !function->symbol)
		return false;
	*code = (struct code_ref){ function->dso, function->symbol->start };
	return true;
}

static bool code_of_call(void *context UNUSED, const void *node, struct code_ref *code)
{
	return graph_function__code(&((const struct call_node *)node)->function, code);
}

static struct amount amount_of_call(void *context UNUSED, const void *row, size_t series UNUSED)
{
	const struct call_node *node = row;

	return amount__sampled(node->total.period, node->total.samples,
			       evsel__counts_time(node->table->evsels[0]));
}

static struct error *open_call(void *context, const void *node, struct view *detail);

/* Adds @children as a section that is otherwise like @tree. */
static void add_calls(struct section tree, const call_nodes *children, struct view *detail)
{
	if (!children->count)
		return;
	tree.shape = SHAPE_TREE;
	tree.columns = call_columns;
	tree.column_count = ARRAY_SIZE(call_columns);
	tree.row_size = sizeof(*children->items);
	tree.row_count = children->count;
	tree.rows = arena__copy(&detail->arena, children->items, tree.row_count * tree.row_size);
	tree.open = open_call;
	tree.code = code_of_call;
	tree.amount = amount_of_call;
	view__add(detail, &tree);
}

static struct error *open_call(void *context UNUSED, const void *node, struct view *detail)
{
	AUTO_FREE call_nodes children = { 0 };

	call_node__open(node, &children);
	add_calls((struct section){ .name = "calls" }, &children, detail);
	return NULL;
}

/* What ends at the function gets a row too, so that the rows add up. */
static void add_neighbours(const struct report_row *row, enum graph_order order,
			   struct view *detail)
{
	struct call_node root = call_node__neighbours(row, order, &detail->arena);
	bool has_callees = order == GRAPH_FROM_CALLER;
	AUTO_FREE call_nodes children = { 0 };

	call_node__open(&root, &children);
	if (root.self.samples)
		vector__push(&children,
			     (struct call_node){
				     .function.name = has_callees
							      ? "[its own code]"
							      : "[no caller: the stack ends here]",
				     .table = row->table,
				     .total = root.self,
				     .self = root.self,
				     .percent = percent_of(root.self.period,
							   row->table->totals[0].count.period) });
	add_calls((struct section){ .name = has_callees ? "callees" : "callers",
				    .title = has_callees ? "Callees" : "Callers",
				    .is_alternative = true },
		  &children, detail);
}

struct error *report_row__open_calls(void *context, const void *opened, struct view *detail)
{
	const struct report_row *row = opened;
	const struct report_options *options = &row->table->report->options;

	if (!options->is_interactive || !field_list__has(&options->sort, SORT_SYMBOL)) {
		struct call_node root = call_node__root(row);

		return open_call(context, &root, detail);
	}

	/* Without children, a row has only the stacks that end in it. */
	if (options->graph.order == GRAPH_FROM_CALLER && !options->hides_children)
		add_neighbours(row, GRAPH_FROM_CALLER, detail);
	add_neighbours(row, GRAPH_FROM_CALLEE, detail);
	if (options->graph.order != GRAPH_FROM_CALLER && !options->hides_children)
		add_neighbours(row, GRAPH_FROM_CALLER, detail);
	return NULL;
}
