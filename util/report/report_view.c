// SPDX-License-Identifier: GPL-2.0-only
#include "report/report_view.h"

#include "base/long_names.h"
#include "names/own_code.h"
#include "report/call_view.h"

enum {
	OWN_TIME_ROWS = 8,
	HEADLINE_NAME_WIDTH = 60,
};

#define TABLE(member) offsetof(struct report_table, member)
#define ROW(member) offsetof(struct report_row, member)

static const struct column table_columns[] = {
	{ "name", "Event", CELL_TEXT, ROLE_NAME, TABLE(name), -1,
	  "the event, or the group of events" },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, TABLE(shown.samples), 0,
	  "that pass the filters" },
	{ "period", "Period", CELL_COUNT, ROLE_MEASURE, TABLE(shown.period), 0,
	  "the sum of their periods" },
};

static bool code_of_row(void *context UNUSED, const void *row, struct code_ref *code)
{
	return graph_function__code(((const struct report_row *)row)->function, code);
}

static struct amount amount_of_row(void *context UNUSED, const void *measured, size_t event)
{
	const struct report_row *row = measured;

	return amount__sampled(row->amounts[FIGURE(FIGURE_SELF)][event],
			       row->amounts[FIGURE(FIGURE_SAMPLES)][event],
			       evsel__counts_time(row->table->evsels[event]));
}

static struct amount amount_of_table(void *context UNUSED, const void *row, size_t series UNUSED)
{
	const struct report_table *table = row;

	return amount__sampled(table->shown.period, table->shown.samples,
			       table->event_count == 1 && evsel__counts_time(table->evsels[0]));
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
	if (options->is_compared && field_list__has(&options->sort, SORT_SRCLINE))
		vector__push(columns, (struct column){ "text", "Source", CELL_TEXT, ROLE_LABEL,
						       ROW(line_text), -1, "the line's text" });
	if (options->is_hierarchy)
		vector__push(columns,
			     (struct column){ "name", "Name", CELL_TEXT, ROLE_NAME, ROW(level_text),
					      -1, "the sort key of its level" });
}

static struct error *open_level(void *context, const void *opened, struct view *detail);

static void add_rows(const struct report_table *table, const struct report_row *rows, size_t count,
		     struct view *view)
{
	const struct report_options *options = &table->report->options;
	AUTO_FREE column_list columns = { 0 };

	choose_columns(options, &columns);
	view__add(view,
		  &(struct section){
			  .name = "rows",
			  .title = table->name,
			  .shape = options->is_hierarchy ? SHAPE_TREE : SHAPE_TABLE,
			  .columns = arena__copy(&view->arena, columns.items,
						 columns.count * sizeof(struct column)),
			  .column_count = columns.count,
			  SECTION_ROWS(rows, count),
			  .series = table->events,
			  .series_count = table->event_count,
			  .open = options->is_hierarchy		       ? open_level
				  : options->graph.style == GRAPH_NONE ? NULL
								       : report_row__open_calls,
			  .code = code_of_row,
			  .amount = amount_of_row,
		  });
}

static struct error *open_level(void *context, const void *opened, struct view *detail)
{
	const struct report_row *row = opened;

	if (row->child_count)
		add_rows(row->table, row->children, row->child_count, detail);
	return row->suffixes.count ? report_row__open_calls(context, row, detail) : NULL;
}

static u64 own_period(const struct report_row *row)
{
	return row->amounts[FIGURE(FIGURE_SELF)][0];
}

/* Fills @hottest with the rows that have most time of their own, and returns how many there are. */
static size_t find_hottest(const struct report_table *table, struct report_row *hottest,
			   size_t most)
{
	size_t count = 0;

	vector__for_each(row, &table->rows) {
		size_t place = count;

		while (place && own_period(row) > own_period(&hottest[place - 1]))
			place--;
		if (place == most || !own_period(row))
			continue;
		count = MIN(count + 1, most);
		memmove(hottest + place + 1, hottest + place, (count - 1 - place) * sizeof(*row));
		hottest[place] = *row;
	}
	return count;
}

/* With children, the top of the table is main() and its like, which do nothing themselves. */
static void add_own_time(const struct report_table *table, struct view *detail)
{
	struct report_row *hottest = arena__new(&detail->arena, struct report_row, OWN_TIME_ROWS);

	add_rows(table, hottest, find_hottest(table, hottest, OWN_TIME_ROWS), detail);

	struct section *section = vector__last(&detail->sections);

	section->name = "own_time";
	section->title = "Most time of their own";
	section->sorted_by = "self";
}

/* What a change saves is often in the libraries that the changed function called. */
static void add_own_code(const struct report_table *table, struct view *detail)
{
	const struct report *report = table->report;
	const struct report_table *folded =
		&report->folded->tables.items[table - report->tables.items];

	add_rows(folded, folded->rows.items, folded->rows.count, detail);

	struct section *section = vector__last(&detail->sections);

	section->name = "own_code";
	section->title = "With libraries and the kernel charged to their callers";
	section->amount_note = ", with the libraries that it calls,";
	section->open = NULL;
}

static struct error *open_table(void *context UNUSED, const void *opened, struct view *detail)
{
	const struct report_table *table = opened;

	const struct report_options *options = &table->report->options;

	if (options->is_compared && table->report->folded)
		add_own_code(table, detail);
	if (options->shows_own_time && !options->hides_children && !options->is_hierarchy)
		add_own_time(table, detail);
	if (options->is_hierarchy)
		add_rows(table, table->root.children, table->root.child_count, detail);
	else
		add_rows(table, table->rows.items, table->rows.count, detail);
	return NULL;
}

static enum frame_kind leaf_kind(const struct path *path)
{
	const struct graph_function *leaf = &path->ip->function;

	if (!leaf->dso)
		return path->kernel_period ? FRAME_KERNEL : FRAME_OWN;
	return stack_frame__kind(&(struct stack_frame){ leaf->name, .dso = leaf->dso }, false);
}

static void visit_paths(const struct stacks *stacks, stack_visitor *visit, void *visitor)
{
	const struct report *report = stacks->context;
	AUTO_FREE stack_entries frames = { 0 };

	vector__for_each(path, &report->paths) {
		const char *comm = path->task->texts[SORT_COMM];
		const char *leaf = path->ip->function.export_name;

		if (path->event != stacks->variant)
			continue;
		frames.count = 0;
		if (comm)
			vector__push(&frames, (struct stack_entry){ comm, FRAME_THREAD });
		for (size_t i = path->depth; i--;)
			vector__push(&frames,
				     (struct stack_entry){ path->frames[i].function->export_name,
							   (enum frame_kind)path->frames[i].kind });
		if (!path->depth)
			vector__push(&frames, (struct stack_entry){ leaf ?: path->ip->texts[SORT_DSO] ?: "[unknown]",
						      leaf_kind(path) });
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
						      table->first_event + i, NULL });
	}
}

static void add_tables(const struct report *report, struct view *view)
{
	view__add(view, &(struct section){ .name = "tables",
					   .title = "Events",
					   .is_grouping = true,
					   SECTION_COLUMNS(table_columns),
					   SECTION_ROWS(report->tables.items, report->tables.count),
					   .open = open_table,
					   .amount = amount_of_table });
}

static const struct report *folded_copy(struct report *report)
{
	if (!report->folded) {
		report->folded = arena__new(&report->arena, struct report, 1);
		report__fold(report->folded, report);
	}
	return report->folded;
}

static void fold(void *report, struct view *folded)
{
	add_tables(folded_copy(report), folded);
}

static const char *headline_of(const struct report_table *table, struct arena *arena)
{
	struct report_row hottest;

	if (!find_hottest(table, &hottest, 1) || !hottest.function->name)
		return NULL;
	return arena__printf(arena, "%s has the most time of its own: %.1f%% of %s.",
			     name__shortened(hottest.function->name, HEADLINE_NAME_WIDTH, arena),
			     hottest.percents[FIGURE(FIGURE_SELF)][0], table->events[0]);
}

void report__add_to_view(struct report *report, struct view *view)
{
	vector__for_each(table, &report->tables)
		add_stacks(table, view);
	add_tables(report, view);
	bool has_stacks = report_options__need_stacks(&report->options) &&
			  evlist__has_stacks(&report->input->session->data->evlist);

	if (has_stacks && report->options.is_compared && !report->options.is_hierarchy)
		folded_copy(report);
	if (!report->options.is_interactive || !report->tables.items)
		return;
	view->headline = headline_of(report->tables.items, &view->arena);
	if (has_stacks) {
		view->fold = fold;
		view->folder = report;
	}
}
