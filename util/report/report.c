// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "report/paths.h"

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

void report__exit(struct report *report)
{
	vector__for_each(table, &report->tables) {
		vector__for_each(row, &table->rows)
			vector__exit(&row->suffixes);
		vector__exit(&table->rows);
	}
	vector__exit(&report->tables);
	vector__exit(&report->paths);
	hists__exit(&report->hists);
	labeller__exit(&report->labeller);
	interner__exit(&report->stacks);
	arena__exit(&report->arena);
}

static void add_row(struct table_builder *builder, struct row_key key)
{
	struct arena *arena = &builder->report->arena;
	size_t events = builder->table->event_count;
	struct report_row row = {
		.function = &key.code->function,
		.table = builder->table,
		.samples = arena__new(arena, u64, events),
		.period = arena__new(arena, u64, events),
		.total_period = arena__new(arena, u64, events),
		.self = arena__new(arena, double, events),
		.total = arena__new(arena, double, events),
	};

	for (size_t i = 0; i < SORT_KEY_COUNT; i++)
		row.texts[i] = key.task->texts[i] ?: key.code->texts[i];
	vector__push(&builder->table->rows, row);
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
	row->total_period[path->event - table->first_event] += path->count.period;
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

	own->samples[event] += path->count.samples;
	own->period[event] += path->count.period;
	hist_count__add(&builder->table->shown, path->count);
	if (options->hides_children)
		return;
	for (size_t i = 0; i < path->depth; i++)
		credit(builder, path, path__frame(path, &options->graph, i)->labels, i);
}

static int compare_periods(const u64 *a, const u64 *b, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (a[i] != b[i])
			return COMPARE(b[i], a[i]);
	return 0;
}

static int compare_texts(const struct report_row *a, const struct report_row *b)
{
	const struct sort_order *sort = &a->table->report->options.sort;
	int order = 0;

	for (size_t i = 0; i < sort->count && !order; i++)
		order = strcmp(a->texts[sort->keys[i]], b->texts[sort->keys[i]]);
	return order;
}

/* Among rows that cost the same, a caller stands above its callee. */
static int compare_heights(const struct report_row *a, const struct report_row *b)
{
	const struct report_options *options = &a->table->report->options;

	if (options->hides_children || options->graph.order != GRAPH_FROM_CALLER)
		return 0;
	return COMPARE(b->height, a->height);
}

static int compare_rows(const void *left, const void *right)
{
	const struct report_row *a = left, *b = right;
	size_t events = a->table->event_count;

	return ORDER_BY(compare_periods(a->total_period, b->total_period, events),
			compare_heights(a, b), compare_periods(a->period, b->period, events),
			compare_texts(a, b), graph_function__compare(a->function, b->function));
}

/* Works out the percentages, and drops the rows in which no event reaches @limit. */
static void weigh_rows(struct report_table *table, double limit)
{
	size_t kept = 0;

	vector__for_each(row, &table->rows) {
		bool is_kept = false;

		for (size_t i = 0; i < table->event_count; i++) {
			row->self[i] = percent_of(row->period[i], table->totals[i].period);
			row->total[i] = percent_of(row->total_period[i], table->totals[i].period);
			is_kept |= row->total[i] >= limit;
		}
		if (is_kept)
			table->rows.items[kept++] = *row;
		else
			vector__exit(&row->suffixes);
	}
	table->rows.count = kept;
}

static void fill_table(struct report *report, struct report_table *table)
{
	struct table_builder builder = { .report = report, .table = table };

	vector__for_each(path, &report->paths)
		if (path->event - table->first_event < table->event_count)
			add_path(&builder, path);
	row_index__exit(&builder.index);
	weigh_rows(table, report->options.percent_limit);
	vector__sort(&table->rows, compare_rows);
}

static void name_table(struct report *report, struct report_table *table)
{
	struct evsel *const *evsels = table->evsels;
	AUTO_STRBUF list = { 0 };

	table->events = arena__new(&report->arena, const char *, table->event_count);
	for (size_t i = 0; i < table->event_count; i++) {
		table->events[i] = evsels[i]->name;
		strbuf__printf(&list, "%s%s", i ? ", " : "", evsels[i]->name);
	}

	const char *group = evsels[0]->group_name ?: "anon group";

	if (table->event_count > 1 && table->event_count == evsels[0]->group_size)
		table->name = arena__printf(&report->arena, "%s { %s }", group, list.bytes);
	else
		table->name = arena__strdup(&report->arena, strbuf__text(&list));
}

static void add_tables(struct report *report, const struct evlist *evlist,
		       struct hist_count *totals)
{
	for (size_t first = 0, count; first < evlist->evsels.count; first += count) {
		struct evsel *const *evsels = &evlist->evsels.items[first];
		size_t left = evlist->evsels.count - first;
		u64 samples = 0;

		count = report->options.groups_all ? left
						   : MIN(left, (size_t)evsels[0]->group_size ?: 1);
		for (size_t i = 0; i < count; i++)
			samples += totals[first + i].samples;
		if (!samples)
			continue;
		vector__push(&report->tables, (struct report_table){ .report = report,
								     .evsels = evsels,
								     .first_event = first,
								     .event_count = count,
								     .totals = &totals[first] });
		name_table(report, vector__last(&report->tables));
	}
}

static struct error *make_tables(void *context)
{
	struct report *report = context;
	const struct session *session = report->input->session;
	const struct evlist *evlist = &session->data->evlist;
	struct hist_count *totals =
		arena__new(&report->arena, struct hist_count, evlist->evsels.count);

	TRY(report__find_paths(report, totals));
	add_tables(report, evlist, totals);
	vector__for_each(table, &report->tables)
		fill_table(report, table);
	if (!report->paths.count)
		notes__warn(session->notes, "%s",
			    session->totals.by_type[PERF_RECORD_SAMPLE]
				    ? "no sample passes the filters"
				    : "the recording has no samples");
	return NULL;
}

void report__subscribe(struct report *report, struct analysis_input *input,
		       const struct report_options *options, struct scan *scan)
{
	const struct session *session = input->session;
	const struct report_options *resolved = &report->options;

	vector__for_each(evsel, &session->data->evlist.evsels)
		report->lost_samples += session->totals.by_event[(*evsel)->index].lost_samples;
	report->input = input;
	report->options = *options;
	report_options__resolve_defaults(&report->options,
					 evlist__has_stacks(&session->data->evlist));
	labeller__init(&report->labeller, &input->namer, resolved);
	if (report->labeller.needs_symbols && !resolved->dsos)
		dso__prefetch(machine__kernel(session->machine));

	bool needs_stacks = report_options__show_stacks(resolved);
	const struct stack_request request = { needs_stacks ? resolved->max_stack : 0,
					       sort_order__has(&resolved->sort, SORT_CPU) };

	hists__subscribe_to_samples(&report->hists, input, request, scan);
	scan__add(scan, &(struct scan_consumer){ .context = report, .end = make_tables });
}

struct error *report__build(struct report *report, struct analysis_input *input,
			    const struct report_options *options)
{
	AUTO_SCAN scan = { .session = input->session };

	report__subscribe(report, input, options, &scan);
	return scan__run(&scan);
}
