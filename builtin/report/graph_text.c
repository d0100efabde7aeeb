// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/report/graph_text.h"

#include "base/digits.h"
#include "base/long_names.h"
#include "base/text.h"
#include "report/call_tree.h"

#define MARGIN "            "
#define RAIL "|          "
#define NO_RAIL "           "

struct graph_printer {
	const struct graph_options *graph;
	struct strbuf *out;
	struct strbuf indent;
	size_t width; /* of the terminal, or 0 */
};

static void add_value(struct graph_printer *printer, double percent, struct hist_count count)
{
	if (printer->graph->value == GRAPH_PERCENT)
		digits__percent(printer->out, percent, 0);
	else
		digits__decimal(printer->out,
				printer->graph->value == GRAPH_PERIOD ? count.period
								      : count.samples,
				0, ' ');
}

static void add_line(struct graph_printer *printer, const char *indent, const char *name)
{
	strbuf__puts(printer->out, indent);

	AUTO_STRBUF shortened = { 0 };

	if (printer->width) {
		name__add_shortened(&shortened, name, line__room(printer->out, printer->width));
		name = strbuf__text(&shortened);
	}
	text__add(printer->out, name);
	strbuf__puts(printer->out, "\n");
}

/* Whether all that comes to @node goes on to one function, which then needs no figure. */
static bool runs_on(const struct call_node *node, const call_nodes *children)
{
	return children->count == 1 && children->items[0].total.samples == node->total.samples;
}

static void step_down(struct call_node *node, call_nodes *children)
{
	*node = children->items[0];
	children->count = 0;
	call_node__open(node, children);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack, which is bounded. */
static void add_below(struct graph_printer *printer, struct call_node node)
{
	AUTO_FREE call_nodes children = { 0 };
	size_t margin = printer->indent.length;

	call_node__open(&node, &children);
	while (runs_on(&node, &children)) {
		step_down(&node, &children);
		add_line(printer, printer->indent.bytes, node.function.name);
	}
	vector__for_each(child, &children) {
		bool is_last = child == vector__last(&children);

		add_line(printer, printer->indent.bytes, RAIL);
		strbuf__printf(printer->out, "%s%c--", printer->indent.bytes, is_last ? ' ' : '|');
		add_value(printer, child->percent, child->total);
		add_line(printer, "--", child->function.name);
		strbuf__puts(&printer->indent, is_last ? NO_RAIL : RAIL);
		add_below(printer, *child);
		strbuf__truncate(&printer->indent, margin);
	}
}

static enum report_field first_key(const struct report_options *options)
{
	for (size_t i = 0; i < options->fields.count; i++) {
		if (options->fields.keys[i] < SORT_KEY_COUNT)
			return options->fields.keys[i];
	}
	return SORT_KEY_COUNT;
}

static void add_tree(struct graph_printer *printer, const struct report_row *row)
{
	struct call_node node = call_node__root(row);
	AUTO_FREE call_nodes children = { 0 };
	size_t start = printer->out->length;

	strbuf__puts(&printer->indent, MARGIN);
	call_node__open(&node, &children);

	/* A row that starts with its function's name does not repeat it. */
	if (runs_on(&node, &children) && first_key(&row->table->report->options) == SORT_SYMBOL &&
	    !graph_function__compare(&children.items[0].function, row->function))
		step_down(&node, &children);
	if (runs_on(&node, &children)) {
		node = children.items[0];
		add_line(printer, MARGIN "|\n" MARGIN "---", node.function.name);
		strbuf__puts(&printer->indent, "   ");
	}
	add_below(printer, node);
	if (printer->out->length > start)
		strbuf__puts(printer->out, "\n");
}

static void add_flat(struct graph_printer *printer, const struct call_node *end)
{
	strbuf__puts(printer->out, NO_RAIL);
	add_value(printer, end->percent, end->self);
	strbuf__puts(printer->out, "\n");
	for (size_t level = 0; level < end->depth; level++)
		add_line(printer, MARGIN "    ", call_node__ancestor(end, level)->name);
	strbuf__puts(printer->out, "\n");
}

static void add_folded(struct graph_printer *printer, const struct call_node *end)
{
	add_value(printer, end->percent, end->self);
	for (size_t level = 0; level < end->depth; level++) {
		strbuf__puts(printer->out, level ? ";" : " ");
		text__add(printer->out, call_node__ancestor(end, level)->name);
	}
	strbuf__puts(printer->out, "\n");
}

static void add_stacks(struct graph_printer *printer, const struct report_row *row)
{
	struct call_node root = call_node__root(row);
	AUTO_FREE call_nodes ends = { 0 };

	call_node__find_ends(&root, &ends);
	vector__for_each(end, &ends)
		(printer->graph->style == GRAPH_FLAT ? add_flat : add_folded)(printer, end);
}

void report_row__add_graph(const struct report_row *row, size_t width, struct strbuf *out)
{
	struct graph_printer printer = { &row->table->report->options.graph, out, .width = width };

	if (printer.graph->style == GRAPH_FLAT || printer.graph->style == GRAPH_FOLDED)
		add_stacks(&printer, row);
	else if (printer.graph->style != GRAPH_NONE)
		add_tree(&printer, row);
	strbuf__exit(&printer.indent);
}
