// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/block.h"

#include <string.h>

#include "base/long_names.h"
#include "base/text.h"

enum {
	SAMPLED_ROWS = 256, /* from the top, and as many again from all over */
	WIDEST_FIELD = 40,  /* unless its column asks for more */
	WIDEST_NAME = 100,
	NAME_WEIGHT = 4, /* the row's name keeps so many times the slack of other fields */
	LABEL_WIDTH = 48,
	NARROWEST_TEXT = 10,
	NARROWEST_HEADING = 6,
	LAST_TEXT = 24, /* others give way until this much of the last field is seen */
	LAST_NAME = 48, /* the same, if that is the row's name */
	GAP = 2,
	TAB_WIDTH = 4,
};

const char *cell__show(struct cell cell, struct strbuf *out)
{
	strbuf__truncate(out, 0);
	if (!cell.absent && cell.type == CELL_TEXT)
		text__add_source(out, cell.text, TAB_WIDTH);
	else if (!cell.absent && cell.type == CELL_ADDRESS)
		strbuf__printf(out, "%" PRIx64, cell.number);
	else
		cell__add_readable(&cell, out);
	return strbuf__text(out);
}

struct cell block__cell(const struct block *block, const struct field *field, size_t row)
{
	return column__cell(field->column, section__row(block->section, row), field->series);
}

static void measure(const struct block *block, struct field *field)
{
	size_t count = block->section->row_count, stride = count / SAMPLED_ROWS + 1;
	bool is_name = field->column->role == ROLE_NAME;
	size_t widest = 0,
	       limit = (size_t)MAX(is_name ? WIDEST_NAME : WIDEST_FIELD, abs(field->column->width));
	AUTO_STRBUF text = { 0 };

	for (size_t row = 0; row < count; row += row < SAMPLED_ROWS ? 1 : stride) {
		size_t width = text__width(cell__show(block__cell(block, field, row), &text));

		widest = MAX(widest, width);
	}

	size_t heading = text__width(field->heading);
	size_t needed = field->column->type == CELL_TEXT ? MIN(widest, NARROWEST_TEXT) : widest;

	field->is_constant = !is_name && (section__is_constant(block->section, field->column,
							       field->series, count) ||
					  (count == 1 && block__cell(block, field, 0).absent));
	field->width = field->widest = (int)MIN(MAX(widest, heading), limit);
	field->narrowest = (int)MAX(needed, MIN(heading, NARROWEST_HEADING));
}

static void add_fields(struct block *block, const struct column *column, struct arena *arena)
{
	const struct section *section = block->section;
	size_t span = column__span(column, section->series_count);

	for (size_t i = 0; column->heading && i < span; i++) {
		struct field *field = &block->fields[block->field_count++];

		*field =
			(struct field){ .column = column, .series = i, .heading = column->heading };
		if (span > 1)
			field->heading = arena__printf(arena, "%s %zu", column->heading, i + 1);
		measure(block, field);
	}
}

/* A listing's costs stand in its margin, where no long line pushes them off the screen. */
static bool is_in_margin(const struct section *section, const struct column *column)
{
	return section__is_listing(section) && column__has_series(column);
}

struct block *block__new(const struct section *section, const struct block *parent,
			 struct arena *arena)
{
	struct block *block = arena__new(arena, struct block, 1);

	block->section = section;
	block->gap = GAP;
	block->fields = arena__new(arena, struct field,
				   section->column_count * MAX(section->series_count, 1));
	for (int margin = 1; margin >= 0; margin--) {
		for (size_t i = 0; i < section->column_count; i++) {
			if (is_in_margin(section, &section->columns[i]) == margin)
				add_fields(block, &section->columns[i], arena);
		}
	}
	for (size_t i = 0; parent && i < MIN(block->field_count, parent->field_count); i++) {
		if (!strcmp(block->fields[i].column->name, parent->fields[i].column->name))
			block->fields[i].width =
				MAX(block->fields[i].width, parent->fields[i].widest);
	}
	return block;
}

static struct field *last_shown(const struct block *block)
{
	struct field *field = &block->fields[block->field_count - 1];

	while (field > block->fields && field->is_hidden)
		field--;
	return field;
}

static int block__width(const struct block *block)
{
	const struct field *last = last_shown(block);
	int width = MIN(last->width, last->column->role == ROLE_NAME ? LAST_NAME : LAST_TEXT);

	for (const struct field *field = block->fields; field < last; field++)
		width += field->is_hidden ? 0 : field->width + block->gap;
	return width;
}

static int slack(const struct field *field)
{
	return field->is_hidden ? 0
				: (field->width - field->narrowest) *
					  (field->column->role == ROLE_NAME ? 1 : NAME_WEIGHT);
}

/* Where even the narrowest fields would leave the row's name too little room, it is the one key. */
static void hide_other_keys(struct block *block, int columns)
{
	const struct field *name = last_shown(block);
	int room = columns;

	if (name->column->role != ROLE_NAME)
		return;
	for (const struct field *field = block->fields; field < name; field++)
		room -= field->is_hidden ? 0 : field->narrowest + 1;
	for (struct field *field = block->fields;
	     field < name && room < MIN(name->widest, LAST_TEXT); field++) {
		if (field->column->role == ROLE_KEY && !field->is_hidden) {
			field->is_hidden = true;
			room += field->narrowest + 1;
		}
	}
}

void block__fit(struct block *block, int columns)
{
	block->gap = GAP;
	for (size_t i = 0; i < block->field_count; i++) {
		block->fields[i].width = block->fields[i].widest;
		block->fields[i].is_hidden = false;
	}
	if (block->field_count < 2 || section__is_listing(block->section))
		return;
	for (size_t i = block->field_count; i-- && block__width(block) > columns;)
		block->fields[i].is_hidden = block->fields[i].is_constant;
	if (block__width(block) <= columns)
		return;
	hide_other_keys(block, columns);
	for (block->gap = 1; block__width(block) > columns;) {
		struct field *loosest = block->fields;

		for (struct field *field = block->fields; field < last_shown(block); field++) {
			if (slack(field) > slack(loosest))
				loosest = field;
		}
		if (slack(loosest) <= 0)
			return;
		loosest->width--;
	}
}

/* Sorting these, rather than rows, keeps the comparisons in the cache. */
struct sortable_row {
	struct cell cell;
	size_t row;
};

static int compare_keys(const void *left, const void *right, void *is_reversed)
{
	const struct sortable_row *a = left, *b = right;
	int order = cell__compare(a->cell, b->cell);

	if (*(bool *)is_reversed && !a->cell.absent && !b->cell.absent)
		order = -order;
	return order ?: COMPARE(a->row, b->row);
}

size_t *block__order(const struct block *block)
{
	size_t count = block->section->row_count, *order = xcalloc(count, sizeof(*order));
	AUTO_FREE struct sortable_row *keys = xcalloc(count, sizeof(*keys));
	bool is_reversed = block->is_reversed;

	for (size_t row = 0; row < count; row++)
		keys[row] = (struct sortable_row){ block__cell(block, block->sorted_by, row), row };
	qsort_r(keys, count, sizeof(*keys), compare_keys, &is_reversed);
	for (size_t i = 0; i < count; i++)
		order[i] = keys[i].row;
	return order;
}

void block__add_label(const struct block *block, size_t row, struct strbuf *out)
{
	const struct section *section = block->section;
	struct cell cell =
		column__cell(section__naming_column(section), section__row(section, row), 0);
	AUTO_STRBUF text = { 0 };

	if (cell.absent && block->field_count)
		cell = block__cell(block, &block->fields[block->field_count - 1], row);
	name__add_shortened(out, cell__show(cell, &text), LABEL_WIDTH);
}
