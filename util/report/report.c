// SPDX-License-Identifier: GPL-2.0-only
#include "report/report.h"

#include "report/paths.h"

#include "report/rows.h"

/* NOLINTNEXTLINE(misc-no-recursion): a folded report is not folded again. */
void report__exit(struct report *report)
{
	if (report->folded)
		report__exit(report->folded);
	vector__for_each(table, &report->tables) {
		vector__for_each(row, &table->rows)
			vector__exit(&row->suffixes);
		vector__exit(&table->rows);
		vector__exit(&table->fields);
	}
	vector__exit(&report->tables);
	vector__exit(&report->paths);
	hists__exit(&report->hists);
	labeller__exit(&report->labeller);
	sample_keys__exit(&report->sample_keys);
	regfree(&report->parent_pattern);
	interner__exit(&report->stacks);
	arena__exit(&report->arena);
}

struct column report_field__column(enum report_field field, const struct report_options *options)
{
	static const struct {
		const char *name, *help;
	} figures[FIGURE_COUNT] = {
		[FIGURE(FIGURE_SELF)] = { "self", "its own share of the event" },
		[FIGURE(FIGURE_CHILDREN)] = { "children", "its share with all that it calls" },
		[FIGURE(FIGURE_KERNEL)] = { "sys", "its own share, in the kernel" },
		[FIGURE(FIGURE_USER)] = { "usr", "its own share, in user space" },
		[FIGURE(FIGURE_LATENCY)] = { "latency", "its own share of the time that passed" },
		[FIGURE(FIGURE_LATENCY_CHILDREN)] = { "latency_children",
						      "that share with all that it calls" },
		[FIGURE(FIGURE_SAMPLES)] = { "samples", "its own samples" },
		[FIGURE(FIGURE_PERIOD)] = { "period", "the sum of their periods" },
	};
	const struct report_field_words *words = &report_field_words[field];
	bool is_count = field == FIGURE_SAMPLES || field == FIGURE_PERIOD;

	if (field < SORT_KEY_COUNT)
		return (struct column){ words->name,
					words->heading,
					CELL_TEXT,
					field == SORT_SYMBOL ? ROLE_NAME : ROLE_KEY,
					offsetof(struct report_row, texts) + field * sizeof(char *),
					-1,
					"a sort key" };
	return (struct column){
		.name = figures[FIGURE(field)].name,
		.heading =
			field == FIGURE_SELF && !options->hides_children ? "Self" : words->heading,
		.type = is_count ? CELL_COUNTS : CELL_PERCENTS,
		.offset = (is_count ? offsetof(struct report_row, amounts)
				    : offsetof(struct report_row, percents)) +
			  FIGURE(field) * sizeof(void *),
		.help = figures[FIGURE(field)].help,
	};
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

	sample_keys__field_names(&report->sample_keys, evsels[0], &table->fields);

	const char *group = evsels[0]->group_name ?: "anon group";

	if (table->event_count > 1 && table->event_count == evsels[0]->group_size)
		table->name = arena__printf(&report->arena, "%s { %s }", group, list.bytes);
	else
		table->name = arena__strdup(&report->arena, strbuf__text(&list));
}

static void add_tables(struct report *report, const struct evlist *evlist,
		       struct event_total *totals)
{
	for (size_t first = 0, count; first < evlist->evsels.count; first += count) {
		struct evsel *const *evsels = &evlist->evsels.items[first];
		size_t left = evlist->evsels.count - first;
		u64 samples = 0;

		count = report->options.groups_all ? left
						   : MIN(left, (size_t)evsels[0]->group_size ?: 1);
		for (size_t i = 0; i < count; i++)
			samples += totals[first + i].count.samples;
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
	struct event_total *totals =
		arena__new(&report->arena, struct event_total, evlist->evsels.count);

	TRY(report__find_paths(report, totals));
	add_tables(report, evlist, totals);
	vector__for_each(table, &report->tables)
		report_table__fill(table, report);
	if (!report->paths.count)
		notes__warn(session->notes, "%s",
			    session->totals.by_type[PERF_RECORD_SAMPLE]
				    ? "no sample passes the filters"
				    : "the recording has no samples");
	return NULL;
}

/* A stack that has none of the program's own code stays as it is. */
static struct path fold_path(struct path path, struct arena *arena)
{
	struct named_frame *kept = arena__new(arena, struct named_frame, path.depth + 1);
	size_t depth = 0;

	for (size_t i = 0; i < path.depth; i++) {
		if (path.frames[i].kind == FRAME_OWN || path.frames[i].kind == FRAME_INLINED)
			kept[depth++] = path.frames[i];
	}
	if (depth) {
		path.frames = kept;
		path.depth = depth;
		path.ip = kept->labels;
	}
	return path;
}

void report__fold(struct report *folded, const struct report *whole)
{
	folded->options = whole->options;
	folded->input = whole->input;
	vector__for_each(path, &whole->paths)
		vector__push(&folded->paths, fold_path(*path, &folded->arena));
	vector__for_each(table, &whole->tables)
		vector__push(&folded->tables,
			     (struct report_table){ folded, table->name, table->evsels,
						    table->events, table->first_event,
						    table->event_count, .totals = table->totals });
	vector__for_each(table, &folded->tables)
		report_table__fill(table, folded);
}

struct error *report__subscribe(struct report *report, struct analysis_input *input,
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
	labeller__init(&report->labeller, &input->namer, resolved, session->notes);
	if (report->labeller.needs_symbols && !resolved->dsos)
		dso__prefetch(machine__kernel(session->machine));

	if (resolved->parent &&
	    regcomp(&report->parent_pattern, resolved->parent, REG_EXTENDED | REG_NOSUB))
		return error__usage("-p: '%s' is not a regular expression", resolved->parent);
	TRY(sample_keys__init(&report->sample_keys, input, resolved));

	const struct stack_request request = {
		report_options__need_stacks(resolved) ? resolved->max_stack : 0,
		sample_keys__classifier(&report->sample_keys),
	};

	hists__subscribe_to_samples(&report->hists, input, request, scan);
	scan__add(scan, &(struct scan_consumer){ .context = report, .end = make_tables });
	return NULL;
}

struct error *report__build(struct report *report, struct analysis_input *input,
			    const struct report_options *options)
{
	AUTO_SCAN scan = { .session = input->session };

	TRY(report__subscribe(report, input, options, &scan));
	return scan__run(&scan);
}
