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

typedef VECTOR(struct column) column_list;

/* Every format has the samples and the period, and the figures come before the keys. */
static void choose_columns(const struct report_options *options, column_list *columns)
{
	const struct field_list *fields = &options->fields;

	for (size_t i = 0; i < fields->count; i++) {
		enum report_field field = fields->keys[i];

		if (field >= SORT_KEY_COUNT && field < FIGURE_SAMPLES)
			vector__push(columns, report_field__column(field, options));
		if (field == FIGURE_SELF)
			vector__last(columns)->heading = "Self";
	}
	vector__push(columns, report_field__column(FIGURE_SAMPLES, options));
	vector__push(columns, report_field__column(FIGURE_PERIOD, options));
	if (!field_list__has(fields, FIGURE_PERIOD))
		vector__last(columns)->heading = NULL;
	for (size_t i = 0; i < fields->count && !options->is_hierarchy; i++) {
		if (fields->keys[i] < SORT_KEY_COUNT)
			vector__push(columns, report_field__column(fields->keys[i], options));
	}
	if (options->is_hierarchy)
		vector__push(columns,
			     (struct column){ "name", "Name", CELL_TEXT, ROLE_NAME, ROW(level_text),
					      -1, "the sort key of its level" });
}

static struct error *open_level(void *context, const void *row, struct view *detail);

static void add_rows(const struct report_table *table, const struct report_row *rows, size_t count,
		     struct view *view)
{
	const struct report_options *options = &table->report->options;
	AUTO_FREE column_list columns = { 0 };

	choose_columns(options, &columns);
	view__add(view, &(struct section){
				.name = "rows",
				.title = table->name,
				.shape = options->is_hierarchy ? SHAPE_TREE : SHAPE_TABLE,
				.columns = arena__copy(&view->arena, columns.items,
						       columns.count * sizeof(struct column)),
				.column_count = columns.count,
				SECTION_ROWS(rows, count),
				.series = table->events,
				.series_count = table->event_count,
				.open = options->is_hierarchy		     ? open_level
					: options->graph.style == GRAPH_NONE ? NULL
									     : open_row,
				.code = code_of_row,
			});
}

static struct error *open_level(void *context, const void *opened, struct view *detail)
{
	const struct report_row *row = opened;

	if (row->child_count)
		add_rows(row->table, row->children, row->child_count, detail);
	return row->suffixes.count ? open_row(context, row, detail) : NULL;
}

static struct error *open_table(void *context UNUSED, const void *opened, struct view *detail)
{
	const struct report_table *table = opened;

	if (table->report->options.is_hierarchy)
		add_rows(table, table->root.children, table->root.child_count, detail);
	else
		add_rows(table, table->rows.items, table->rows.count, detail);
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

		if (table->totals[i].count.samples)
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
