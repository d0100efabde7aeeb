// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/source_view.h"

#include <ctype.h>

#include "base/long_names.h"
#include "names/own_code.h"
#include "symbol/file_names.h"

/* A place in the source of one function, which may have been inlined. */
struct source_place {
	const char *function;
	struct source_line declared, source;
};

/* An instruction with a cost, seen from one level of inlining. */
struct site {
	const struct cost *cost;
	const struct source_place *places; /* this level's first, and then ever deeper ones */
	size_t depth;
	bool is_focus;
};

struct builder {
	const struct listing *listing;
	struct arena *arena;
	VECTOR(struct source_row) rows;
};

#define ROW(member) offsetof(struct source_row, member)

static const struct column source_columns[] = {
	{ "function", NULL, CELL_TEXT, ROLE_NAME, ROW(function), 0,
	  "the function that the line is in" },
	{ "file", NULL, CELL_TEXT, ROLE_KEY, ROW(file), 0, "its source file" },
	{ "line", "Line", CELL_COUNT, ROLE_KEY, ROW(line), 6, "the line in it" },
	{ "text", "Source", CELL_TEXT, ROLE_LABEL, ROW(text), -60, "the line's text" },
	{ "inlines", "Inlines", CELL_TEXT, ROLE_LABEL, ROW(inlines), -12,
	  "a function that was inlined here" },
	COST_COLUMNS(struct source_row),
};

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ?: "", b ?: "");
}

static bool is_in_own_file(const struct source_place *place)
{
	return place->source.file && place->declared.file &&
	       source_paths__agree(place->source.file, place->declared.file);
}

static int compare_functions(const struct source_place *a, const struct source_place *b)
{
	return ORDER_BY(compare_texts(a->function, b->function),
			COMPARE(a->declared.line, b->declared.line));
}

static int compare_places(const struct source_place *a, const struct source_place *b)
{
	return ORDER_BY(compare_functions(a, b), COMPARE(is_in_own_file(b), is_in_own_file(a)),
			compare_texts(a->source.file, b->source.file),
			COMPARE(a->source.line, b->source.line));
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare_places(a->places, b->places);
}

static const char *text_of(const struct builder *builder, const char *file, u32 line)
{
	return listing__source_text(builder->listing, file, line);
}

static struct source_row *add_row(struct builder *builder, const struct source_place *place,
				  u32 line)
{
	vector__push(&builder->rows, (struct source_row){
					     .function = place->function,
					     .file = place->source.file,
					     .line = place->source.file ? line : CELL_ABSENT,
					     .text = text_of(builder, place->source.file, line),
					     .cost = builder->listing->no_cost,
				     });
	return vector__last(&builder->rows);
}

static void add_idle_rows(struct builder *builder, const struct source_place *place, u32 from,
			  u32 until)
{
	for (u32 line = from; line < until && text_of(builder, place->source.file, line); line++)
		add_row(builder, place, line);
}

static double weight_of(const struct listing *listing, const struct cost *cost)
{
	double weight = 0;

	for (size_t i = 0; i < listing->events->count; i++)
		weight += cost->percent[i] + cost->callee_percent[i];
	return weight;
}

/* Adds the row of the leading @sites that share a line, and returns how many they are. */
static size_t add_costly_row(struct builder *builder, struct site *sites, size_t count)
{
	struct source_row *row = add_row(builder, sites->places, sites->places->source.line);
	double heaviest = 0;

	row->has_cost = true;
	row->cost = listing__new_cost(builder->listing, builder->arena);
	row->sites = sites;
	for (struct site *site = sites; site < sites + count && !compare_sites(site, sites);
	     site++) {
		const char *inlined = site->depth > 1 ? site->places[1].function ?: "?" : NULL;
		double weight = weight_of(builder->listing, site->cost);

		listing__add_cost(builder->listing, &row->cost, site->cost);
		if (inlined && (!row->inlines ||
				(COMPARE(weight, heaviest) ?: strcmp(row->inlines, inlined)) > 0)) {
			row->inlines = inlined;
			heaviest = weight;
		}
		row->site_count++;
	}
	return row->site_count;
}

/* DWARF does not say where a function ends: at a closing line no deeper than its first. */
static u32 last_line(const struct builder *builder, const struct source_place *last)
{
	const char *file = last->source.file, *text = text_of(builder, file, last->declared.line);
	size_t margin = text ? strspn(text, " \t") : 0;

	for (u32 line = last->source.line; (text = text_of(builder, file, line)); line++) {
		size_t indent = strspn(text, " \t"), length = strlen(text);

		while (length > indent && isspace((u8)text[length - 1]))
			length--;
		if (indent <= margin && length > indent &&
		    (text[indent] == '}' || strchr("};", text[length - 1])))
			return line;
	}
	return last->source.line;
}

/* Adds the lines of the first of @sites' function, and returns how many sites are in it. */
static size_t add_function(struct builder *builder, struct site *sites, size_t count)
{
	const struct source_place *last = NULL;
	size_t done = 0;

	while (done < count && !compare_functions(sites[done].places, sites->places)) {
		const struct source_place *place = sites[done].places;

		if (is_in_own_file(place) && place->declared.line &&
		    place->source.line >= place->declared.line) {
			add_idle_rows(builder, place,
				      last ? last->source.line + 1 : place->declared.line,
				      place->source.line);
			last = place;
		}
		done += add_costly_row(builder, sites + done, count - done);
		if (place == last &&
		    (done == count || compare_functions(sites[done].places, last) ||
		     !is_in_own_file(sites[done].places)))
			add_idle_rows(builder, last, last->source.line + 1,
				      last_line(builder, last) + 1);
	}
	return done;
}

static struct error *open_row(void *listing, const void *row, struct view *detail);

struct amount cost__amount(const struct cost *cost, const struct shown_events *events, size_t event)
{
	return amount__sampled(cost->periods[event], cost->samples[event],
			       events->are_times[event]);
}

struct amount shown_events__inclusive_amount(const struct shown_events *events, size_t event,
					     struct hist_count count)
{
	/* A recursion counts a sample once for each of its calls that is on the stack. */
	if (count.period > events->totals[event].period)
		count = events->totals[event];
	return amount__sampled(count.period, count.samples, events->are_times[event]);
}

struct amount cost__inclusive_amount(const struct cost *cost, const struct shown_events *events,
				     size_t event)
{
	return shown_events__inclusive_amount(
		events, event,
		(struct hist_count){ cost->samples[event] + cost->callee_samples[event],
				     cost->periods[event] + cost->callee_periods[event] });
}

static struct amount inclusive_amount_of_row(void *listing, const void *row, size_t event)
{
	return cost__inclusive_amount(&((const struct source_row *)row)->cost,
				      ((const struct listing *)listing)->events, event);
}

static struct amount amount_of_row(void *listing, const void *row, size_t event)
{
	return cost__amount(&((const struct source_row *)row)->cost,
			    ((const struct listing *)listing)->events, event);
}

static size_t find_focus(const struct listing *listing, const struct section *source,
			 bool takes_hottest)
{
	size_t hottest = 0;
	double heat = 0;

	for (size_t i = 0; i < source->row_count; i++) {
		const struct source_row *row = section__row(source, i);

		for (size_t j = 0; row->file && j < row->site_count; j++) {
			if (row->sites[j].is_focus)
				return i + 1;
		}
		if (takes_hottest && weight_of(listing, &row->cost) > heat) {
			heat = weight_of(listing, &row->cost);
			hottest = i + 1;
		}
	}
	return hottest;
}

static void add_section(const struct listing *listing, const char *name, struct site *sites,
			size_t count, struct view *view)
{
	struct builder builder = { .listing = listing, .arena = &view->arena };

	qsort(sites, count, sizeof(*sites), compare_sites);
	for (size_t done = 0; done < count;)
		done += add_function(&builder, sites + done, count - done);

	struct source_row *rows = arena__new(&view->arena, struct source_row, builder.rows.count);

	for (size_t i = 0; i < builder.rows.count; i++)
		rows[i] = builder.rows.items[i];
	view__add(view, &(struct section){
				.shape = SHAPE_SOURCE,
				.name = name,
				SECTION_COST_COLUMNS(source_columns, listing->events),
				SECTION_ROWS(rows, builder.rows.count),
				.open = open_row,
				.amount = amount_of_row,
				.inclusive_amount =
					listing->events->has_calls ? inclusive_amount_of_row : NULL,
				.context = (void *)listing,
			});
	vector__exit(&builder.rows);
}

static struct error *open_row(void *listing, const void *row, struct view *detail)
{
	const struct source_row *line = row;
	struct site *deeper = arena__new(&detail->arena, struct site, line->site_count);
	size_t count = 0;

	for (size_t i = 0; i < line->site_count; i++) {
		const struct site *site = &line->sites[i];

		if (site->depth > 1)
			deeper[count++] = (struct site){ site->cost, site->places + 1,
							 site->depth - 1, false };
	}
	if (count)
		add_section(listing, "inlined", deeper, count, detail);
	return NULL;
}

static struct source_place place_of(const struct stack_frame *frame, size_t name_width,
				    struct arena *arena)
{
	struct source_place place = { .source = frame->source };

	if (frame->function)
		place.function = name__shortened(frame->function, name_width, arena);
	if (frame->scope.unit)
		place.declared = code_function__declared_line(code_scope__function(frame->scope));
	return place;
}

static struct site site_of(const struct listing *listing, const struct instruction_row *row,
			   struct arena *arena)
{
	AUTO_FREE source_stack frames = { 0 };

	stack_expander__add_instruction(listing->namer->expander, listing->function->dso,
					row->address, &frames);

	size_t depth = frames.count;

	while (depth && stack_frame__is_library(&frames.items[depth - 1]))
		depth--;
	depth = depth ?: frames.count;

	struct source_place *places = arena__new(arena, struct source_place, depth);

	for (size_t i = 0; i < depth; i++)
		places[i] =
			place_of(&frames.items[depth - 1 - i], listing->options->name_width, arena);
	return (struct site){ &row->cost, places, depth, row == listing__focus(listing) };
}

void source_view__add(const struct listing *listing, bool opens_here, struct view *view)
{
	struct site *sites =
		arena__new(&view->arena, struct site, listing->function->hit_count + 2);
	const struct instruction_row *focus = listing__focus(listing);
	size_t count = 0;

	for (size_t i = 0; i < listing->instruction_count; i++)
		if (listing->instructions[i].has_cost || &listing->instructions[i] == focus)
			sites[count++] = site_of(listing, &listing->instructions[i], &view->arena);

	/* A function without samples still has its lines. */
	if (!count && listing->instruction_count)
		sites[count++] = site_of(listing, listing->instructions, &view->arena);
	add_section(listing, "source", sites, count, view);

	struct section *source = vector__last(&view->sections);

	source->focus = find_focus(listing, source, opens_here);
}
