// SPDX-License-Identifier: GPL-2.0-only
#include "report/rows.h"

struct row_key {
	const struct labels *task, *code;
};

/* A row's position here is its position in the table, until that is sorted. */
DEFINE_MAP(row_index, struct row_key, bool);

struct table_builder {
	struct report *report;
	struct report_table *table;
	struct row_index index;
};

static bool has_percents(enum report_field field)
{
	return field != FIGURE_SAMPLES && field != FIGURE_PERIOD;
}

static struct report_row make_row(const struct table_builder *builder)
{
	struct arena *arena = &builder->report->arena;
	size_t events = builder->table->event_count;
	struct report_row row = { .table = builder->table };

	for (enum report_field field = FIGURE_SELF; field < FIGURE_PERIOD; field++) {
		if (field != FIGURE_SELF && field != FIGURE_CHILDREN && field != FIGURE_SAMPLES &&
		    !field_list__has(&builder->report->options.sort, field))
			continue;
		row.amounts[FIGURE(field)] = arena__new(arena, u64, events);
		if (has_percents(field))
			row.percents[FIGURE(field)] = arena__new(arena, double, events);
	}
	row.amounts[FIGURE(FIGURE_PERIOD)] = row.amounts[FIGURE(FIGURE_SELF)];
	return row;
}

static void add_row(struct table_builder *builder, struct row_key key)
{
	struct report_row row = make_row(builder);

	row.function = &key.code->function;
	row.line_text = key.code->line_text;
	row.field_values = key.task->field_values;
	for (size_t i = 0; i < SORT_KEY_COUNT; i++)
		row.texts[i] = key.task->texts[i] ?: key.code->texts[i];
	vector__push(&builder->table->rows, row);
}

static void add_amount(struct report_row *row, enum report_field field, size_t event, u64 amount)
{
	if (row->amounts[FIGURE(field)])
		row->amounts[FIGURE(field)][event] += amount;
}

/* Counts a path in the row of @code, but only once, however often a recursion passes there. */
static struct report_row *credit(struct table_builder *builder, const struct path *path,
				 const struct labels *code, size_t start)
{
	struct report_table *table = builder->table;
	struct row_key key = { path->task, code };
	size_t position = row_index__index(&builder->index, key);
	size_t id = (size_t)(path - builder->report->paths.items);

	if (position == table->rows.count)
		add_row(builder, key);

	struct report_row *row = &table->rows.items[position];

	if (row->last_path == id + 1)
		return row;
	row->last_path = id + 1;
	add_amount(row, FIGURE_CHILDREN, path->event - table->first_event, path->count.period);
	add_amount(row, FIGURE_LATENCY_CHILDREN, path->event - table->first_event, path->latency);
	row->height = MAX(row->height, path->depth - start);
	if (path->event == table->first_event && builder->report->options.graph.style != GRAPH_NONE)
		vector__push(&row->suffixes, (struct path_suffix){ (u32)id, (u32)start, NULL });
	return row;
}

static void add_path(struct table_builder *builder, const struct path *path)
{
	const struct report_options *options = &builder->report->options;
	struct report_row *own = credit(builder, path, path->ip, 0);
	size_t event = path->event - builder->table->first_event;

	add_amount(own, FIGURE_SAMPLES, event, path->count.samples);
	add_amount(own, FIGURE_SELF, event, path->count.period);
	add_amount(own, FIGURE_KERNEL, event, path->kernel_period);
	add_amount(own, FIGURE_USER, event, path->count.period - path->kernel_period);
	add_amount(own, FIGURE_LATENCY, event, path->latency);
	hist_count__add(&builder->table->shown, path->count);
	if (options->hides_children)
		return;
	for (size_t i = 0; i < path->depth; i++)
		credit(builder, path, path__frame(path, options->graph.order, i)->labels, i);
}

/* Among rows that cost the same, a caller stands above its callee. */
static int compare_heights(const struct report_row *a, const struct report_row *b)
{
	const struct report_options *options = &a->table->report->options;

	if (options->hides_children || options->graph.order != GRAPH_FROM_CALLER)
		return 0;
	return COMPARE(b->height, a->height);
}

static int compare_field(const struct report_row *a, const struct report_row *b,
			 enum report_field field)
{
	if (field < SORT_KEY_COUNT)
		return (field == SORT_TIME ? strverscmp : strcmp)(a->texts[field] ?: "",
								  b->texts[field] ?: "");
	for (size_t i = 0; i < a->table->event_count; i++) {
		if (a->amounts[FIGURE(field)][i] != b->amounts[FIGURE(field)][i])
			return COMPARE(b->amounts[FIGURE(field)][i], a->amounts[FIGURE(field)][i]);
	}
	return field == FIGURE_CHILDREN ? compare_heights(a, b) : 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct report_row *a = left, *b = right;
	const struct field_list *sort = &a->table->report->options.sort;
	int order = 0;

	for (size_t i = 0; i < sort->count && !order; i++)
		order = compare_field(a, b, sort->keys[i]);
	return order ?: graph_function__compare(a->function, b->function);
}

/* Works out the percentages, and returns whether any event reaches the limit. */
static bool weigh(struct report_row *row)
{
	const struct report_table *table = row->table;
	bool reaches_limit = false;

	for (size_t i = 0; i < table->event_count; i++) {
		for (enum report_field field = FIGURE_SELF; field < REPORT_FIELD_COUNT; field++) {
			bool is_latency =
				field == FIGURE_LATENCY || field == FIGURE_LATENCY_CHILDREN;

			if (row->percents[FIGURE(field)])
				row->percents[FIGURE(field)][i] =
					percent_of(row->amounts[FIGURE(field)][i],
						   is_latency ? table->totals[i].latency
							      : table->totals[i].count.period);
		}
		reaches_limit |= row->percents[FIGURE(FIGURE_CHILDREN)][i] >=
				 table->report->options.percent_limit;
	}
	return reaches_limit;
}

static bool has_wanted_name(const struct report_row *row)
{
	const char *part = row->table->report->options.symbol_part;

	return !part || (row->function->name && strstr(row->function->name, part));
}

static void keep_rows(struct report_table *table)
{
	size_t kept = 0;

	vector__for_each(row, &table->rows) {
		if ((weigh(row) || table->report->options.is_hierarchy) && has_wanted_name(row))
			table->rows.items[kept++] = *row;
		else
			vector__exit(&row->suffixes);
	}
	table->rows.count = kept;
}

static int compare_by_key(const void *a, const void *b, void *key)
{
	return compare_field(a, b, *(const enum report_field *)key);
}

static struct report_row sum_rows(const struct table_builder *builder,
				  const struct report_row *rows, size_t count)
{
	static const struct graph_function no_function;
	struct report_row sum = make_row(builder);

	sum.function = &no_function;
	for (const struct report_row *row = rows; row < rows + count; row++) {
		for (enum report_field field = FIGURE_SELF; field < FIGURE_PERIOD; field++) {
			for (size_t i = 0;
			     row->amounts[FIGURE(field)] && i < row->table->event_count; i++)
				add_amount(&sum, field, i, row->amounts[FIGURE(field)][i]);
		}
	}
	return sum;
}

/* Gives @parent a child for each text of the first of @keys among @rows, which it reorders. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are keys. */
static void add_level(const struct table_builder *builder, struct report_row *parent,
		      struct report_row *rows, size_t count, const enum report_field *keys,
		      size_t key_count)
{
	AUTO_VECTOR(struct report_row) children = { 0 };

	qsort_r(rows, count, sizeof(*rows), compare_by_key, (void *)keys);
	for (size_t first = 0, end; first < count; first = end) {
		struct report_row child = rows[first];

		for (end = first + 1; key_count > 1 && end < count &&
				      !compare_field(&rows[first], &rows[end], *keys);)
			end++;
		if (key_count > 1) {
			child = sum_rows(builder, rows + first, end - first);
			child.texts[*keys] = rows[first].texts[*keys];
			add_level(builder, &child, rows + first, end - first, keys + 1,
				  key_count - 1);
		}
		child.level_text = child.texts[*keys];
		if (weigh(&child))
			vector__push(&children, child);
	}
	vector__sort(&children, compare_rows);
	parent->children = arena__copy(&builder->report->arena, children.items,
				       children.count * sizeof(*rows));
	parent->child_count = children.count;
}

static void build_hierarchy(const struct table_builder *builder)
{
	const struct field_list *fields = &builder->report->options.fields;
	struct report_table *table = builder->table;
	enum report_field keys[SORT_KEY_COUNT];
	size_t key_count = 0;

	for (size_t i = 0; i < fields->count; i++) {
		if (fields->keys[i] < SORT_KEY_COUNT)
			keys[key_count++] = fields->keys[i];
	}
	table->root.table = table;
	if (key_count && table->rows.count)
		add_level(builder, &table->root, table->rows.items, table->rows.count, keys,
			  key_count);
}

void report_table__fill(struct report_table *table, struct report *report)
{
	struct table_builder builder = { .report = report, .table = table };

	vector__for_each(path, &report->paths)
		if (path->event - table->first_event < table->event_count)
			add_path(&builder, path);
	row_index__exit(&builder.index);
	keep_rows(table);
	if (report->options.is_hierarchy)
		build_hierarchy(&builder);
	vector__sort(&table->rows, compare_rows);
}
