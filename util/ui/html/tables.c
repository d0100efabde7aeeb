// SPDX-License-Identifier: GPL-2.0-only
/*
 * A page can't call back, so rows are opened beforehand, within a budget of bytes. A table spends
 * up to half of its budget on its rows. Then each row in turn, which is worst first, may spend a
 * share of what is left on what lies behind it.
 */
#include <string.h>

#include "base/long_names.h"
#include "ui/cell.h"
#include "ui/html/data.h"

enum {
	TABLES_BUDGET = 3 << 20,
	FOLDED_BUDGET = 1 << 20,
	FUNCTION_BUDGET = 96 << 10,
	LEAST_BUDGET = 512, /* for which a row is still opened */
	SECTION_COST = 96,
	CELL_COST = 8,
	INSTRUCTION_COST = 200,

	FEWEST_ROWS = 5,
	MOST_ROWS = 5000,
	MOST_OPENED = 200, /* of one table: opening takes time, too */
	MOST_DEPTH = 100,
	TABLE_SHARES = 8,
	TREE_SHARES = 2,

	MOST_FUNCTIONS = 32,
	FUNCTIONS_OF_A_TABLE = 15,
	CONTEXT_ROWS = 3, /* around a hot one, in a listing that is too long */
	TAB_WIDTH = 4,
	NAME_WIDTH = 56,
};

struct annotated {
	void *binary;
	u64 first, last;
};

struct packer {
	const struct view *root;
	struct address_mask *mask;
	json_t *layouts, *functions, *short_names;
	struct annotated annotated[MOST_FUNCTIONS]; /* one for each of the functions */
	bool is_in_function;
	int depth;
	size_t spent; /* roughly, in bytes */
};

typedef VECTOR(size_t) row_indexes;

static const char *const kind_names[] = {
	[SECTION_TABLE] = "table",
	[SECTION_RECORD] = "record",
	[SECTION_LIST] = "list",
};

static const char *const shape_names[] = {
	[SHAPE_TABLE] = "table", [SHAPE_TREE] = "tree",	  [SHAPE_SOURCE] = "source",
	[SHAPE_CODE] = "code",	 [SHAPE_BYTES] = "bytes", [SHAPE_CURVE] = "curve",
};

static const char *const type_names[] = {
	[CELL_TEXT] = "text",
	[CELL_COUNT] = "count",
	[CELL_ADDRESS] = "address",
	[CELL_NANOSECONDS] = "nanoseconds",
	[CELL_PERCENT] = "percent",
	[CELL_FLAG] = "count",
	[CELL_COUNTS] = "count",
	[CELL_PERCENTS] = "percent",
	[CELL_COUNT_CHANGE] = "countChange",
	[CELL_TIME_CHANGE] = "timeChange",
	[CELL_PERCENT_CHANGE] = "percentChange",
};

static struct error *pack_view(struct packer *packer, const struct view *view, size_t limit,
			       json_t *sections);

static size_t left_until(const struct packer *packer, size_t limit)
{
	return limit - MIN(limit, packer->spent);
}

/* Thousands of opened rows have the same columns, which the page holds once. */
static size_t pack_layout(struct packer *packer, const struct section *section)
{
	json_auto_t *layout = must_allocate(json_array());

	for (size_t i = 0; i < section->column_count; i++) {
		const struct column *column = &section->columns[i];

		for (size_t j = 0; j < column__span(column, section->series_count); j++) {
			const char *series = column__has_series(column) && section->series
						     ? section->series[j]
						     : NULL;

			json_array_append_new(layout,
					      json_pack("{so so so so ss sb sb sb}", "name",
							html__text(column->name), "heading",
							html__text(column->heading), "help",
							html__text(column->help), "series",
							html__masked(packer->mask, series), "type",
							type_names[column->type], "measure",
							column->role == ROLE_MEASURE, "key",
							column->role == ROLE_KEY, "isName",
							column->role == ROLE_NAME));
		}
	}
	for (size_t i = 0; i < json_array_size(packer->layouts); i++)
		if (json_equal(json_array_get(packer->layouts, i), layout))
			return i;
	json_array_append(packer->layouts, layout);
	return json_array_size(packer->layouts) - 1;
}

/* In source, a tab is indentation, and not a control character to be shown. */
static json_t *pack_source(const char *text)
{
	AUTO_STRBUF spaced = { 0 };

	text__add_source(&spaced, text, TAB_WIDTH);
	return json_string(strbuf__text(&spaced));
}

static json_t *pack_address(const struct packer *packer, u64 address)
{
	char text[sizeof("0x0123456789abcdef")];

	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	return html__masked(packer->mask, text);
}

/* The numbers in a program's own instructions and source are constants, whatever they look like. */
static bool is_program_text(const struct section *section, const struct column *column,
			    const void *row)
{
	const struct column *address = section__column(section, "address");

	return section->shape == SHAPE_CODE && address &&
	       (!strcmp(column->name, "source") ||
		!is_kernel_address(column__cell(address, row, 0).number));
}

static json_t *pack_cell(const struct packer *packer, const struct section *section,
			 const struct column *column, const void *row, size_t series)
{
	struct cell cell = column__cell(column, row, series);

	if (cell.absent)
		return json_null();
	if (cell.type == CELL_TEXT &&
	    (section->shape == SHAPE_SOURCE || column__has_source(column)))
		return pack_source(cell.text);
	if (cell.type == CELL_TEXT)
		return is_program_text(section, column, row)
			       ? html__text(cell.text)
			       : html__masked(packer->mask, cell.text);
	if (cell.type == CELL_ADDRESS)
		return pack_address(packer, cell.number);
	return cell.type == CELL_PERCENT || cell__is_change(&cell) ? json_real(cell.percent)
								   : html__number(cell.number);
}

static void add_short_name(struct packer *packer, const char *name)
{
	AUTO_STRBUF shortened = { 0 };

	if (!name || strlen(name) <= NAME_WIDTH || json_object_get(packer->short_names, name))
		return;
	name__add_shortened(&shortened, name, NAME_WIDTH);
	json_object_set_new(packer->short_names, name, html__text(strbuf__text(&shortened)));
	packer->spent += strlen(name) + shortened.length;
}

static json_t *pack_row(struct packer *packer, const struct section *section, const void *row)
{
	json_t *cells = must_allocate(json_array());

	for (size_t i = 0; i < section->column_count; i++) {
		const struct column *column = &section->columns[i];

		for (size_t j = 0; j < column__span(column, section->series_count); j++) {
			json_t *cell = must_allocate(pack_cell(packer, section, column, row, j));

			packer->spent += CELL_COST + json_string_length(cell);
			if (column__has_names(column) && column->heading)
				add_short_name(packer, json_string_value(cell));
			json_array_append_new(cells, cell);
		}
	}
	return must_allocate(json_pack("{so}", "cells", cells));
}

/* A listing is not worst first, so it keeps its hottest rows and their neighbours. */
static void choose_hot_rows(const struct section *section, size_t most, row_indexes *chosen)
{
	double floor = 0;

	do {
		size_t next = 0;

		chosen->count = 0;
		for (size_t i = 0; i < section->row_count; i++) {
			if (section__heat(section, i) <= floor)
				continue;
			next = MAX(next, i - MIN(i, CONTEXT_ROWS));
			while (next < MIN(i + CONTEXT_ROWS + 1, section->row_count))
				vector__push(chosen, next++);
		}
		floor = floor * 2 + 0.01;
	} while (chosen->count > most && floor < 10);
}

static void choose_rows(const struct section *section, size_t budget, row_indexes *chosen)
{
	size_t most = MIN(budget / INSTRUCTION_COST, MOST_ROWS);

	if (section__is_listing(section) && section->row_count > most) {
		choose_hot_rows(section, most, chosen);
		return;
	}
	for (size_t i = 0; i < MIN(section->row_count, MOST_ROWS); i++)
		vector__push(chosen, i);
}

/* So that other code in the same function leads to the same copy of it. */
static struct annotated extent_of(const struct view *function, struct code_ref code)
{
	struct annotated extent = { code.binary, code.address, code.address };

	vector__for_each(section, &function->sections) {
		const struct column *address = section__column(section, "address");

		if (section->shape != SHAPE_CODE || !address || !section->row_count)
			continue;

		u64 first = column__cell(address, section->rows, 0).number;
		u64 last = column__cell(address, section__row(section, section->row_count - 1), 0)
				   .number;

		if (first <= code.address && code.address <= last)
			return (struct annotated){ code.binary, first, last };
	}
	return extent;
}

/* Returns false, and adds nothing, if the function can't be annotated, as without its binary. */
static bool pack_function(const struct packer *outer, struct code_ref code,
			  struct annotated *extent)
{
	struct packer packer = { .root = outer->root,
				 .mask = outer->mask,
				 .layouts = outer->layouts,
				 .short_names = outer->short_names,
				 .is_in_function = true };
	json_auto_t *sections = must_allocate(json_array());
	AUTO_VIEW function = { 0 };
	struct error *error = packer.root->annotate(packer.root->annotator, code, &function)
				      ?: pack_view(&packer, &function, FUNCTION_BUDGET, sections);

	if (error) {
		error__free(error);
		return false;
	}
	*extent = extent_of(&function, code);
	json_array_append_new(outer->functions, json_pack("{sO so}", "sections", sections, "start",
							  pack_address(outer, extent->first)));
	return true;
}

static void link_code(struct packer *packer, struct code_ref code, bool may_add, json_t *row)
{
	size_t count = json_array_size(packer->functions), i = 0;

	while (i < count && (packer->annotated[i].binary != code.binary ||
			     code.address < packer->annotated[i].first ||
			     code.address > packer->annotated[i].last))
		i++;
	if (i == count && (!may_add || count == MOST_FUNCTIONS ||
			   !pack_function(packer, code, &packer->annotated[i])))
		return;
	json_object_set_new(row, "code",
			    json_pack("[io]", (int)i, pack_address(packer, code.address)));
}

static void link_rows(struct packer *packer, const struct section *section,
		      const row_indexes *chosen, json_t *rows)
{
	/* The first tree would use them all up, on main() and its like. */
	size_t allowed = section->shape == SHAPE_TREE ? 0 : FUNCTIONS_OF_A_TABLE;
	size_t enough = json_array_size(packer->functions) + allowed;
	struct code_ref code;

	for (size_t i = 0; i < MIN(json_array_size(rows), MOST_OPENED) && i < chosen->count; i++)
		if (section->code(section->context, section__row(section, chosen->items[i]), &code))
			link_code(packer, code, json_array_size(packer->functions) < enough,
				  json_array_get(rows, i));
}

static struct error *open_rows(struct packer *packer, const struct section *section,
			       const row_indexes *chosen, size_t limit, json_t *rows)
{
	size_t shares = section->shape == SHAPE_TREE ? TREE_SHARES : TABLE_SHARES;
	size_t most = section->shape == SHAPE_SOURCE ? MOST_ROWS : MOST_OPENED;
	size_t count = MIN(MIN(json_array_size(rows), chosen->count), most);

	for (size_t i = 0; i < count; i++) {
		size_t budget = left_until(packer, limit) / MIN(shares, count - i);
		AUTO_VIEW detail = { 0 };

		if (budget < LEAST_BUDGET)
			break;

		json_t *sections = must_allocate(json_array());

		json_object_set_new(json_array_get(rows, i), "detail", sections);
		TRY(section->open(section->context, section__row(section, chosen->items[i]),
				  &detail));
		TRY(pack_view(packer, &detail, packer->spent + budget, sections));
	}
	return NULL;
}

/* A comparison's own columns say what the baseline's measures would. */
static struct section without_baseline(struct section section)
{
	while (section.column_count &&
	       section.columns[section.column_count - 1].role == ROLE_BASELINE)
		section.column_count--;
	return section;
}

static struct error *pack_section(struct packer *packer, const struct section *section,
				  size_t limit, json_t *sections)
{
	size_t budget = left_until(packer, limit) / (section->open ? 2 : 1);
	size_t rows_limit = packer->spent + budget;
	json_t *rows = must_allocate(json_array());
	AUTO_FREE row_indexes chosen = { 0 };

	json_array_append_new(
		sections, json_pack("{so so ss ss so so sb so}", "name", html__text(section->name),
				    "title", html__masked(packer->mask, section->title), "kind",
				    kind_names[section->kind], "shape", shape_names[section->shape],
				    "layout", html__number(pack_layout(packer, section)), "total",
				    html__number(section->row_count), "opens",
				    section->open != NULL, "rows", rows));
	if (section->sorted_by)
		json_object_set_new(json_array_get(sections, json_array_size(sections) - 1),
				    "sortedBy", html__text(section->sorted_by));
	packer->spent += SECTION_COST;

	choose_rows(section, budget, &chosen);
	for (size_t i = 0; i < chosen.count; i++) {
		if (!section__is_listing(section) && i >= FEWEST_ROWS && packer->spent > rows_limit)
			break;

		json_t *row = pack_row(packer, section, section__row(section, chosen.items[i]));

		if (chosen.items[i] != (i ? chosen.items[i - 1] + 1 : 0))
			json_object_set_new(row, "afterGap", json_true());
		json_array_append_new(rows, row);
	}
	if (section->code && packer->root->annotate && !packer->is_in_function &&
	    !section__is_listing(section))
		link_rows(packer, section, &chosen, rows);
	return section->open && packer->depth < MOST_DEPTH
		       ? open_rows(packer, section, &chosen, limit, rows)
		       : NULL;
}

static bool is_plain(const struct section *section)
{
	return !section->open && section->shape == SHAPE_TABLE;
}

static bool is_shown(const struct section *section)
{
	return !section->text_only && section->row_count &&
	       !(section->data_only && is_plain(section));
}

static struct error *pack_view(struct packer *packer, const struct view *view, size_t limit,
			       json_t *sections)
{
	size_t waiting = 0;

	vector__for_each(section, &view->sections)
		waiting += is_shown(section) && section->kind == SECTION_TABLE;

	packer->depth++;
	vector__for_each(section, &view->sections) {
		if (!is_shown(section))
			continue;
		waiting -= section->kind == SECTION_TABLE;

		/* A table leaves half to those after it. */
		size_t budget = left_until(packer, limit) / (waiting ? 2 : 1);

		struct section packed = without_baseline(*section);

		TRY(pack_section(packer, &packed, packer->spent + budget, sections));
	}
	packer->depth--;
	return NULL;
}

struct error *html__add_tables(json_t *page, const struct view *view, struct address_mask *mask)
{
	struct packer packer = {
		.root = view,
		.mask = mask,
		.layouts = must_allocate(json_array()),
		.functions = must_allocate(json_array()),
		.short_names = must_allocate(json_object()),
	};
	json_t *sections = must_allocate(json_array());

	json_object_set_new(page, "layouts", packer.layouts);
	json_object_set_new(page, "functions", packer.functions);
	json_object_set_new(page, "sections", sections);
	json_object_set_new(page, "shortNames", packer.short_names);
	TRY(pack_view(&packer, view, TABLES_BUDGET, sections));
	if (!view->fold)
		return NULL;

	AUTO_VIEW folded = { 0 };

	view->fold(view->folder, &folded);
	json_object_set_new(page, "folded", must_allocate(json_array()));
	return pack_view(&packer, &folded, packer.spent + FOLDED_BUDGET,
			 json_object_get(page, "folded"));
}
