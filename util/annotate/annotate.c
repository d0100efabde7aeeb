// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/annotate.h"

struct opener {
	struct event_set events;
	struct sources *sources;
};

#define SYMBOL(member) offsetof(struct symbol_row, member)
#define LINE(member) offsetof(struct line_row, member)
#define INSTRUCTION(member) offsetof(struct instruction_row, member)

static const struct column event_columns[] = {
	{ "name", "Event", CELL_TEXT, 0, 0, "the event's name" },
};

static const struct column symbol_columns[] = {
	{ "name", "Symbol", CELL_TEXT, SYMBOL(name), -30, "the function" },
	{ "dso", "Shared Object", CELL_TEXT, SYMBOL(dso), -20, "the binary that it is in" },
	{ "path", NULL, CELL_TEXT, SYMBOL(path), 0, "that binary's recorded path" },
	{ "address", NULL, CELL_ADDRESS, SYMBOL(address), 0, "where the linker put the function" },
	{ "samples", "Samples", CELL_COUNTS, SYMBOL(samples), 8, "its samples of each event" },
	{ "period", NULL, CELL_COUNTS, SYMBOL(periods), 0, "the sum of their periods" },
};

static const struct column line_columns[] = {
	{ "file", "File", CELL_TEXT, LINE(file), -30, "the innermost source file" },
	{ "line", "Line", CELL_COUNT, LINE(line), 6, "the line in it" },
	{ "address", NULL, CELL_ADDRESS, LINE(address), 0, "its first instruction with samples" },
	{ "percent", "Percent", CELL_PERCENTS, LINE(percent), 7, "its share of the function" },
	{ "samples", NULL, CELL_COUNTS, LINE(samples), 0, "its samples of each event" },
};

static const struct column instruction_columns[] = {
	{ "address", "Address", CELL_ADDRESS, INSTRUCTION(address), 8, "as the linker gave it" },
	{ "text", "Instruction", CELL_TEXT, INSTRUCTION(text), -40, "as objdump spells it" },
	{ "samples", NULL, CELL_COUNTS, INSTRUCTION(samples), 0, "its samples of each event" },
	{ "percent", "Percent", CELL_PERCENTS, INSTRUCTION(percent), 7,
	  "its share of the function" },
	{ "file", NULL, CELL_TEXT, INSTRUCTION(file), 0, "the innermost source file" },
	{ "line", NULL, CELL_COUNT, INSTRUCTION(line), 0, "the line in it" },
	{ "source", NULL, CELL_TEXT, INSTRUCTION(source), 0, "the line's text, where it begins" },
};

static struct error *open_symbol(void *context, const void *row, struct view *detail)
{
	const struct opener *opener = context;
	const struct event_set *events = &opener->events;
	const struct symbol_row *symbol = row;
	struct listing listing;

	TRY(listing__make(&listing, symbol->function, events, opener->sources, &detail->arena));
	view__add(detail, &(struct section){
				  .name = "lines",
				  SECTION_COLUMNS(line_columns),
				  SECTION_ROWS(listing.lines, listing.line_count),
				  .series = events->names,
				  .series_count = events->count,
			  });
	view__add(detail, &(struct section){
				  .name = "instructions",
				  SECTION_COLUMNS(instruction_columns),
				  SECTION_ROWS(listing.instructions, listing.instruction_count),
				  .series = events->names,
				  .series_count = events->count,
			  });
	return NULL;
}

static struct event_set choose_events(const struct evlist *evlist, struct event_range range,
				      struct arena *arena)
{
	u32 *columns = arena__new(arena, u32, evlist->evsels.count);
	struct event_set events = { arena__new(arena, const char *, range.count), 0, columns };

	for (size_t i = 0; i < evlist->evsels.count; i++) {
		const struct evsel *evsel = evlist->evsels.items[i];

		columns[i] = UINT32_MAX;
		if (i - range.first < range.count && !evsel__is_dummy(evsel)) {
			columns[i] = (u32)events.count;
			events.names[events.count++] = evsel->name;
		}
	}
	return events;
}

/* Returns false if the function has no samples of these events. */
static bool fill_row(struct symbol_row *row, const struct function *function,
		     const struct event_set *events, struct arena *arena)
{
	struct hist_count *totals = arena__new(arena, struct hist_count, events->count);
	bool has_samples = false;

	*row = (struct symbol_row){
		.name = dso__symbol_name(function->dso, function->symbol),
		.dso = function->dso->name,
		.path = function->dso->identity.path,
		.address = function->symbol->start,
		.samples = arena__new(arena, u64, events->count),
		.periods = arena__new(arena, u64, events->count),
		.event_count = events->count,
		.function = function,
	};
	function__total(function, events, totals);
	for (size_t i = 0; i < events->count; i++) {
		row->samples[i] = totals[i].samples;
		row->periods[i] = totals[i].period;
		has_samples |= totals[i].samples > 0;
	}
	return has_samples;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol_row *a = left, *b = right;

	for (size_t i = 0; i < a->event_count; i++)
		if (a->periods[i] != b->periods[i])
			return COMPARE(b->periods[i], a->periods[i]);
	return strcmp(a->dso, b->dso) ?: strcmp(a->name, b->name) ?: COMPARE(a->function, b->function);
}

void annotate__view(const struct profile *profile, const struct evlist *evlist,
		    struct event_range range, struct sources *sources, struct view *view)
{
	struct opener *opener = arena__new(&view->arena, struct opener, 1);
	struct symbol_row *rows =
		arena__new(&view->arena, struct symbol_row, profile->functions.count);
	const struct event_set *events = &opener->events;
	size_t count = 0;

	*opener = (struct opener){ choose_events(evlist, range, &view->arena), sources };
	vector__for_each(function, &profile->functions)
		count += fill_row(&rows[count], function, events, &view->arena);
	qsort(rows, count, sizeof(*rows), compare_symbols);

	view__add(view, &(struct section){
				.kind = SECTION_LIST,
				.name = "events",
				.data_only = true,
				SECTION_COLUMNS(event_columns),
				SECTION_ROWS(events->names, events->count),
			});
	view__add(view, &(struct section){
				.name = "symbols",
				SECTION_COLUMNS(symbol_columns),
				SECTION_ROWS(rows, count),
				.series = events->names,
				.series_count = events->count,
				.open = open_symbol,
				.context = opener,
			});
}
