// SPDX-License-Identifier: GPL-2.0-only
#include "report/report_view.h"

#include "report/call_tree.h"

#define TABLE(member) offsetof(struct report_table, member)
#define ROW(member) offsetof(struct report_row, member)
#define NODE(member) offsetof(struct call_node, member)

static const struct column table_columns[] = {
	{ "name", "Event", CELL_TEXT, ROLE_NAME, TABLE(name), -1,
	  "the event, or the group of events" },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, TABLE(shown.samples), 0,
	  "that pass the filters" },
	{ "period", "Period", CELL_COUNT, ROLE_MEASURE, TABLE(shown.period), 0,
	  "the sum of their periods" },
};

/* The first is left out where children are. */
static const struct column cost_columns[] = {
	{ "children", "Children", CELL_PERCENTS, ROLE_MEASURE, ROW(total), 0,
	  "its share with all that it calls" },
	{ "self", "Self", CELL_PERCENTS, ROLE_MEASURE, ROW(self), 0, "its own share of the event" },
	{ "samples", "Samples", CELL_COUNTS, ROLE_MEASURE, ROW(samples), 0, "its own samples" },
	{ "period", NULL, CELL_COUNTS, ROLE_MEASURE, ROW(period), 0, "the sum of their periods" },
};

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

static bool code_of_function(const struct graph_function *function, struct code_ref *code)
{
	if (!function || !function->symbol)
		return false;
	*code = (struct code_ref){ function->dso, function->symbol->start };
	return true;
}

static bool code_of_call(void *context UNUSED, const void *node, struct code_ref *code)
{
	return code_of_function(&((const struct call_node *)node)->function, code);
}

static bool code_of_row(void *context UNUSED, const void *row, struct code_ref *code)
{
	return code_of_function(((const struct report_row *)row)->function, code);
}

static struct error *open_call(void *context UNUSED, const void *node, struct view *detail)
{
	AUTO_FREE call_nodes children = { 0 };

	call_node__open(node, &children);
	if (!children.count)
		return NULL;

	const struct call_node *rows =
		arena__copy(&detail->arena, children.items, children.count * sizeof(*rows));

	view__add(detail, &(struct section){
				  .shape = SHAPE_TREE,
				  .name = "calls",
				  SECTION_COLUMNS(call_columns),
				  SECTION_ROWS(rows, children.count),
				  .open = open_call,
				  .code = code_of_call,
			  });
	return NULL;
}

static struct error *open_row(void *context, const void *row, struct view *detail)
{
	struct call_node root = call_node__root(row);

	return open_call(context, &root, detail);
}

static void report_table__add_to_view(const struct report_table *table, struct view *view)
{
	const struct report_options *options = &table->report->options;
	struct column *columns =
		arena__new(&view->arena, struct column, ARRAY_SIZE(cost_columns) + SORT_KEY_COUNT);
	size_t count = 0;

	for (size_t i = options->hides_children; i < ARRAY_SIZE(cost_columns); i++)
		columns[count++] = cost_columns[i];
	for (size_t i = 0; i < options->sort.count; i++) {
		enum sort_key key = options->sort.keys[i];

		columns[count++] =
			(struct column){ .name = sort_key_words[key].name,
					 .heading = sort_key_words[key].heading,
					 .type = CELL_TEXT,
					 .role = key == SORT_SYMBOL ? ROLE_NAME : ROLE_KEY,
					 .offset = ROW(texts) + key * sizeof(char *),
					 .width = -1,
					 .help = "a sort key" };
	}
	view__add(view, &(struct section){
				.name = "rows",
				.title = table->name,
				.columns = columns,
				.column_count = count,
				SECTION_ROWS(table->rows.items, table->rows.count),
				.series = table->events,
				.series_count = table->event_count,
				.open = options->graph.style == GRAPH_NONE ? NULL : open_row,
				.code = code_of_row,
			});
}

static struct error *open_table(void *context UNUSED, const void *table, struct view *detail)
{
	report_table__add_to_view(table, detail);
	return NULL;
}

static void visit_paths(const struct stacks *stacks, stack_visitor *visit, void *visitor)
{
	const struct report *report = stacks->context;
	AUTO_VECTOR(const char *) frames = { 0 };

	vector__for_each(path, &report->paths) {
		const char *comm = path->task->texts[SORT_COMM];
		const char *leaf = path->ip->function.export_name;

		if (path->event != stacks->variant)
			continue;
		frames.count = 0;
		if (comm)
			vector__push(&frames, comm);
		for (size_t i = path->depth; i--;)
			vector__push(&frames, path->frames[i].function->export_name);
		if (!path->depth)
			vector__push(&frames, leaf ?: path->ip->texts[SORT_DSO] ?: "[unknown]");
		visit(visitor, frames.items, frames.count, path->count.samples, path->count.period);
	}
}

static void add_stacks(const struct report_table *table, struct view *view)
{
	for (size_t i = 0; i < table->event_count; i++) {
		const char *event = table->events[i];

		if (table->totals[i].samples)
			vector__push(&view->stacks,
				     (struct stacks){ event,
						      evsel__counts_time(table->evsels[i])
							      ? "nanoseconds"
							      : "count",
						      visit_paths, (void *)table->report,
						      table->first_event + i });
	}
}

void report__add_to_view(const struct report *report, struct view *view)
{
	vector__for_each(table, &report->tables)
		add_stacks(table, view);
	view__add(view, &(struct section){ .name = "tables",
					   .title = "Events",
					   SECTION_COLUMNS(table_columns),
					   SECTION_ROWS(report->tables.items, report->tables.count),
					   .open = open_table });
}
