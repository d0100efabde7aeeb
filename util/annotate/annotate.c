// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/annotate.h"

#include "annotate/hidden_callees.h"
#include "base/long_names.h"
#include "session/thread_states.h"

struct opener {
	struct shown_events events;
	struct annotator *annotator;
};

#define SYMBOL(member) offsetof(struct symbol_row, member)
#define LINE(member) offsetof(struct line_row, member)
#define INSTRUCTION(member) offsetof(struct instruction_row, member)

static const struct column event_columns[] = {
	{ "name", "Event", CELL_TEXT, ROLE_NAME, 0, 0, "the event's name" },
};

static const struct column symbol_columns[] = {
	{ "samples", "Samples", CELL_COUNTS, ROLE_MEASURE, SYMBOL(samples), 8,
	  "its samples of each event" },
	{ "percent", "Share", CELL_PERCENTS, ROLE_MEASURE, SYMBOL(percents), 8,
	  "its share of each event" },
	{ "name", "Symbol", CELL_TEXT, ROLE_NAME, SYMBOL(name), -30, "the function" },
	{ "dso", "Shared Object", CELL_TEXT, ROLE_KEY, SYMBOL(dso), -20,
	  "the binary that it is in" },
	{ "path", NULL, CELL_TEXT, ROLE_LABEL, SYMBOL(path), 0, "that binary's recorded path" },
	{ "address", NULL, CELL_ADDRESS, ROLE_LABEL, SYMBOL(address), 0,
	  "where the linker put the function" },
	{ "period", NULL, CELL_COUNTS, ROLE_MEASURE, SYMBOL(periods), 0,
	  "the sum of their periods" },
};

static const struct column line_columns[] = {
	{ "file", "File", CELL_TEXT, ROLE_KEY, LINE(file), -30, "the innermost source file" },
	{ "line", "Line", CELL_COUNT, ROLE_KEY, LINE(line), 6, "the line in it" },
	{ "address", NULL, CELL_ADDRESS, ROLE_LABEL, LINE(address), 0,
	  "its first instruction with samples" },
	{ "text", "Source", CELL_TEXT, ROLE_LABEL, LINE(text), -1, "the line's text" },
	COST_COLUMNS(struct line_row),
};

static const struct column instruction_columns[] = {
	{ "address", "Address", CELL_ADDRESS, ROLE_NAME, INSTRUCTION(address), 8,
	  "as the linker gave it" },
	{ "text", "Instruction", CELL_TEXT, ROLE_LABEL, INSTRUCTION(text), -40,
	  "as objdump spells it" },
	{ "bytes", NULL, CELL_TEXT, ROLE_LABEL, INSTRUCTION(bytes), 0,
	  "its encoding, with --asm-raw" },
	{ "target", NULL, CELL_ADDRESS, ROLE_LABEL, INSTRUCTION(target), 0,
	  "where in the function it jumps to" },
	{ "cause_of", NULL, CELL_ADDRESS, ROLE_LABEL, INSTRUCTION(cause_of), 0,
	  "the hot instruction whose samples it probably earned" },
	{ "file", NULL, CELL_TEXT, ROLE_KEY, INSTRUCTION(file), 0, "the innermost source file" },
	{ "line", NULL, CELL_COUNT, ROLE_KEY, INSTRUCTION(line), 0, "the line in it" },
	{ "source", NULL, CELL_TEXT, ROLE_LABEL, INSTRUCTION(source), 0,
	  "the line's text, where it begins" },
	COST_COLUMNS(struct instruction_row),
};

void annotator__init(struct annotator *annotator, struct analysis_input *input,
		     const struct annotate_options *options)
{
	*annotator = (struct annotator){
		.input = input,
		.options = *options,
		.sources = { .options = options->sources, .notes = input->session->notes },
	};
}

void annotator__exit(struct annotator *annotator)
{
	sources__note_missing(&annotator->sources);
	sources__exit(&annotator->sources);
	profile__exit(&annotator->profile);
}

void annotator__add_files(const struct annotator *annotator)
{
	struct namer *namer = &annotator->input->namer;
	AUTO_FREE source_stack frames = { 0 };

	vector__for_each(function, &annotator->profile.functions) {
		for (size_t i = 0; i < function->hit_count; i++) {
			frames.count = 0;
			if (annotator->options.no_source_view)
				namer__code(namer, function->hits[i].location, CODE_LINE);
			else
				namer__expand_code(namer, function->hits[i].location, &frames);
		}
	}
}

DEFINE_MAP(file_set, const char *, bool);

static void add_source_notes(const struct listing *listing, struct view *view)
{
	static const struct column column[] = { { "text", "note", CELL_TEXT, ROLE_LABEL, 0, -1,
						  "why a file's text is missing or in doubt" } };
	const struct section *source = view__section(view, "source");
	GUARD(file_set__exit) struct file_set files = { 0 };
	size_t count = 0;

	for (size_t i = 0; source && i < source->row_count; i++)
		file_set__at(&files, ((const struct source_row *)section__row(source, i))->file);
	for (size_t i = 0; i < listing->instruction_count; i++)
		file_set__at(&files, listing->instructions[i].file);

	const char **notes = arena__new(&view->arena, const char *, map__count(&files) + 1);

	map__for_each(file, &files)
		count += (notes[count] = sources__problem(listing->sources, file->key)) != NULL;
	if (count)
		view__add(view, &(struct section){ .kind = SECTION_LIST,
						   .name = "source_notes",
						   .is_notice = true,
						   SECTION_COLUMNS(column),
						   SECTION_ROWS(notes, count) });
}

static struct amount amount_of_line(void *events, const void *row, size_t event)
{
	return cost__amount(&((const struct line_row *)row)->cost, events, event);
}

static struct amount inclusive_amount_of_line(void *events, const void *row, size_t event)
{
	return cost__inclusive_amount(&((const struct line_row *)row)->cost, events, event);
}

static struct error *add_function(const struct opener *opener,
				  const struct annotated_function *function, u64 focus,
				  struct view *view)
{
	const struct annotate_options *options = &opener->annotator->options;
	struct listing *listing = arena__new(&view->arena, struct listing, 1);
	const struct shown_events *events = &opener->events;

	*listing = (struct listing){ .function = function,
				     .namer = &opener->annotator->input->namer,
				     .events = events,
				     .focus = focus,
				     .lists_calls = options->is_compared,
				     .options = &options->listing,
				     .sources = options->no_source_text
							? NULL
							: &opener->annotator->sources };
	TRY(listing__make(listing, &view->arena));
	if (!options->no_source_view)
		source_view__add(listing, options->opens_on_source, view);
	if (listing->sources)
		add_source_notes(listing, view);
	view__add(view,
		  &(struct section){
			  .name = "lines",
			  .data_only = options->is_compared && options->opens_on_source,
			  SECTION_COST_COLUMNS(line_columns, events),
			  SECTION_ROWS(listing->lines, listing->line_count),
			  .amount = amount_of_line,
			  .inclusive_amount = events->has_calls ? inclusive_amount_of_line : NULL,
			  .context = (void *)events,
		  });
	view__add(view,
		  &(struct section){
			  .shape = SHAPE_CODE,
			  .name = "instructions",
			  .focus = listing__focus(listing) ? (size_t)(listing__focus(listing) -
								      listing->instructions) +
								     1
							   : 0,
			  SECTION_COST_COLUMNS(instruction_columns, events),
			  SECTION_ROWS(listing->instructions, listing->instruction_count),
		  });
	return NULL;
}

static struct error *open_symbol(void *opener, const void *row, struct view *detail)
{
	return add_function(opener, ((const struct symbol_row *)row)->function, 0, detail);
}

/* The kernel raises tracepoints and software events, timers apart, at their very cause. */
static bool skids(const struct evsel *evsel)
{
	if (evsel->attr.type == PERF_TYPE_SOFTWARE)
		return evsel__counts_time(evsel);
	return evsel->attr.type != PERF_TYPE_TRACEPOINT && evsel->attr.precise_ip < 2;
}

static bool has_event(const struct annotated_function *function, size_t event)
{
	for (size_t i = 0; i < function->hit_count; i++)
		if (function->hits[i].event == event)
			return true;
	return false;
}

static bool has_timer(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__counts_time(*evsel))
			return true;
	}
	return false;
}

/*
 * Further columns would push the code off the screen, such as a lock recording's many tracepoints.
 */
static bool is_worth_showing(const struct annotator *annotator, const struct evsel *evsel,
			     const struct annotated_function *function, size_t shown)
{
	const struct session *session = annotator->input->session;

	if (session__has_thread_states(session) && has_timer(&session->data->evlist))
		return evsel__counts_time(evsel);
	return function->hit_count ? has_event(function, evsel->index) : !shown;
}

/* For one function @alone, it leaves out the events that say little about that. */
static struct opener *new_opener(struct annotator *annotator, struct event_range range,
				 const struct annotated_function *alone, struct arena *arena)
{
	const struct evlist *evlist = &annotator->input->session->data->evlist;
	const struct hist_count *totals = annotator->profile.totals;
	struct opener *opener = arena__new(arena, struct opener, 1);
	u32 *columns = arena__new(arena, u32, range.count);
	struct shown_events events = {
		.names = arena__new(arena, const char *, range.count),
		.totals = arena__new(arena, struct hist_count, range.count),
		.are_times = arena__new(arena, bool, range.count),
		.skids = arena__new(arena, bool, range.count),
		.columns = columns,
		.first_event = range.first,
		.event_span = range.count,
		.has_calls = annotator->profile.has_calls,
	};

	for (size_t i = range.first; i < range.first + range.count; i++) {
		const struct evsel *evsel = evlist->evsels.items[i];

		columns[i - range.first] = UINT32_MAX;
		if (evsel__is_dummy(evsel) ||
		    (annotator->options.skips_empty && !totals[i].samples))
			continue;
		if (alone && !is_worth_showing(annotator, evsel, alone, events.count))
			continue;
		columns[i - range.first] = (u32)events.count;
		events.totals[events.count] = totals[i];
		events.are_times[events.count] = evsel__counts_time(evsel);
		events.skids[events.count] = skids(evsel);
		events.names[events.count++] = evsel->name;
	}
	*opener = (struct opener){ events, annotator };
	return opener;
}

static bool has_hits(const struct annotated_function *function, const struct shown_events *events)
{
	for (size_t i = 0; i < function->hit_count; i++)
		if (shown_events__column(events, function->hits[i].event) < events->count)
			return true;
	return false;
}

static struct hist_count inclusive_count(const struct annotated_function *function,
					 const struct shown_events *events, size_t column)
{
	struct hist_count sum = { 0 };

	for (size_t i = 0; i < function->hit_count; i++)
		if (shown_events__column(events, function->hits[i].event) == column)
			hist_count__add(&sum, function->hits[i].count);
	return sum;
}

/* Returns false if the function has too little of these events to be shown. */
static bool fill_row(struct symbol_row *row, const struct annotated_function *function,
		     const struct opener *opener, struct arena *arena)
{
	const struct annotate_options *options = &opener->annotator->options;
	const struct shown_events *events = &opener->events;
	struct hist_count *totals = arena__new(arena, struct hist_count, events->count);
	bool is_shown =
		options->lists_callers && options->percent_limit <= 0 && has_hits(function, events);

	*row = (struct symbol_row){
		.name = dso__symbol_name(function->dso, function->symbol),
		.dso = function->dso->name,
		.path = function->dso->identity.path,
		.address = function->symbol->start,
		.samples = arena__new(arena, u64, events->count),
		.periods = arena__new(arena, u64, events->count),
		.percents = arena__new(arena, double, events->count),
		.event_count = events->count,
		.function = function,
	};
	function__total(function, events, totals);
	for (size_t i = 0; i < events->count; i++) {
		row->samples[i] = totals[i].samples;
		row->periods[i] = totals[i].period;
		row->percents[i] = percent_of(totals[i].period, events->totals[i].period);

		struct hist_count judged =
			options->is_compared ? inclusive_count(function, events, i) : totals[i];

		is_shown |= judged.samples &&
			    100.0 * (double)judged.period >=
				    options->percent_limit * (double)events->totals[i].period;
	}
	return is_shown;
}

static bool code_of_symbol(void *opener UNUSED, const void *row, struct code_ref *code)
{
	const struct annotated_function *function = ((const struct symbol_row *)row)->function;

	*code = (struct code_ref){ function->dso, function->symbol->start };
	return true;
}

static struct amount amount_of_symbol(void *opener, const void *symbol, size_t event)
{
	const struct symbol_row *row = symbol;

	return amount__sampled(row->periods[event], row->samples[event],
			       ((const struct opener *)opener)->events.are_times[event]);
}

static struct amount inclusive_amount_of_symbol(void *opener, const void *row, size_t event)
{
	const struct shown_events *events = &((const struct opener *)opener)->events;

	return shown_events__inclusive_amount(
		events, event,
		inclusive_count(((const struct symbol_row *)row)->function, events, event));
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol_row *a = left, *b = right;

	for (size_t i = 0; i < a->event_count; i++)
		if (a->periods[i] != b->periods[i])
			return COMPARE(b->periods[i], a->periods[i]);
	return ORDER_BY(strcmp(a->dso, b->dso), strcmp(a->name, b->name),
			COMPARE(a->function, b->function));
}

void annotator__view(struct annotator *annotator, struct event_range range, struct view *view)
{
	const struct profile *profile = &annotator->profile;
	struct opener *opener = new_opener(annotator, range, NULL, &view->arena);
	struct symbol_row *rows =
		arena__new(&view->arena, struct symbol_row, profile->functions.count);
	const struct shown_events *events = &opener->events;
	size_t count = 0;

	vector__for_each(function, &profile->functions)
		count += fill_row(&rows[count], function, opener, &view->arena);
	qsort(rows, count, sizeof(*rows), compare_symbols);
	if (annotator->options.is_compared)
		view->doubt = profile__hidden_callees(profile, annotator->input);
	if (count && events->count)
		view->headline = arena__printf(
			&view->arena, "The hottest function is %s, with %.1f%% of %s.",
			name__shortened(rows->name, annotator->options.listing.name_width,
					&view->arena),
			rows->percents[0], events->names[0]);

	view__add(view, &(struct section){
				.kind = SECTION_LIST,
				.name = "events",
				.data_only = true,
				SECTION_COLUMNS(event_columns),
				SECTION_ROWS(events->names, events->count),
			});
	view__add(view,
		  &(struct section){
			  .name = "symbols",
			  SECTION_COLUMNS(symbol_columns),
			  SECTION_ROWS(rows, count),
			  .series = events->names,
			  .series_count = events->count,
			  .open = open_symbol,
			  .code = code_of_symbol,
			  .amount = amount_of_symbol,
			  .inclusive_amount = events->has_calls ? inclusive_amount_of_symbol : NULL,
			  .context = opener,
		  });
}

struct error *annotator__view_function(struct annotator *annotator, struct dso *dso, u64 address,
				       struct view *view)
{
	struct session *session = annotator->input->session;
	const struct symbol *symbol = dso__function_at(dso, address);
	struct annotated_function *function =
		arena__new(&view->arena, struct annotated_function, 1);
	struct event_range all = { 0, session->data->evlist.evsels.count };

	if (!symbol && dso__problem(dso))
		return error__new("%s", dso__problem(dso));
	if (!symbol)
		return error__new("%s: has no function at 0x%" PRIx64, dso->name, address);
	if (!annotator->profile.totals)
		TRY(profile__count(&annotator->profile, annotator->input,
				   !annotator->options.no_callees));
	*function = profile__function(&annotator->profile, session, dso, symbol, &view->arena);
	return add_function(new_opener(annotator, all, function, &view->arena), function,
			    address == symbol->start ? 0 : address, view);
}
