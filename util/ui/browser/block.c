// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/block.h"

#include <string.h>

#include "base/text.h"

enum {
	SAMPLED_ROWS = 256, /* from the top, and as many again from all over */
	WIDEST_FIELD = 40,  /* unless its column asks for more */
	TAB_WIDTH = 4,
};

static void add_without_tabs(struct strbuf *out, const char *text)
{
	for (;;) {
		size_t length = strcspn(text, "\t");
		AUTO_FREE char *piece = xstrndup(text, length);

		text__add(out, piece);
		if (!text[length])
			return;
		strbuf__repeat(out, ' ', TAB_WIDTH - out->length % TAB_WIDTH);
		text += length + 1;
	}
}

const char *cell__show(struct cell cell, struct strbuf *out)
{
	strbuf__truncate(out, 0);
	if (!cell.absent && cell.type == CELL_TEXT)
		add_without_tabs(out, cell.text);
	else if (!cell.absent && cell.type == CELL_ADDRESS)
		strbuf__printf(out, "%" PRIx64, cell.number);
	else
		cell__add_readable(&cell, out);
	return strbuf__text(out);
}

static const struct column *find_column(const struct section *section, const char *name)
{
	for (size_t i = 0; i < section->column_count; i++) {
		if (!strcmp(section->columns[i].name, name))
			return &section->columns[i];
	}
	return NULL;
}

struct cell section__cell(const struct section *section, const char *name, size_t row)
{
	const struct column *column = find_column(section, name);

	if (!column || !column__span(column, section->series_count))
		return (struct cell){ .absent = true };
	return column__cell(column, section__row(section, row), 0);
}

double section__heat(const struct section *section, size_t row)
{
	const struct column *column = find_column(section, "percent");
	double heat = 0;

	for (size_t i = 0; column && i < column__span(column, section->series_count); i++) {
		struct cell cell = column__cell(column, section__row(section, row), i);

		if (!cell.absent && cell.type == CELL_PERCENT)
			heat = MAX(heat, cell.percent);
	}
	return heat;
}

struct cell block__cell(const struct block *block, const struct field *field, size_t row)
{
	return column__cell(field->column, section__row(block->section, row), field->series);
}

static int measure(const struct block *block, const struct field *field)
{
	size_t count = block->section->row_count, stride = count / SAMPLED_ROWS + 1;
	size_t widest = 0, limit = (size_t)MAX(WIDEST_FIELD, abs(field->column->width));
	AUTO_STRBUF text = { 0 };

	for (size_t row = 0; row < count; row += row < SAMPLED_ROWS ? 1 : stride) {
		size_t width = text__width(cell__show(block__cell(block, field, row), &text));

		widest = MAX(widest, width);
	}
	widest = MAX(widest, text__width(field->heading));
	return (int)MIN(widest, limit);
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
		field->width = measure(block, field);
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
	block->fields = arena__new(arena, struct field,
				   section->column_count * MAX(section->series_count, 1));
	for (int margin = 1; margin >= 0; margin--) {
		for (size_t i = 0; i < section->column_count; i++) {
			if (is_in_margin(section, &section->columns[i]) == margin)
				add_fields(block, &section->columns[i], arena);
		}
	}
	for (size_t i = 0; parent && i < MIN(block->field_count, parent->field_count); i++) {
		if (block->fields[i].column == parent->fields[i].column)
			block->fields[i].width =
				MAX(block->fields[i].width, parent->fields[i].width);
	}
	return block;
}

int block__compare(const struct block *block, size_t a, size_t b)
{
	const struct field *field = block->sorted_by;
	struct cell left = block__cell(block, field, a), right = block__cell(block, field, b);
	int order = cell__compare(left, right);

	return (block->is_reversed && !left.absent && !right.absent ? -order : order)
		       ?: COMPARE(a, b);
}

void block__add_label(const struct block *block, size_t row, struct strbuf *out)
{
	static const char *const telling[] = { "symbol", "sym",	 "function", "name", "member",
					       "caller", "site", "address",  "comm" };
	struct cell cell = { .absent = true };
	AUTO_STRBUF text = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(telling) && cell.absent; i++)
		cell = section__cell(block->section, telling[i], row);
	if (cell.absent && block->field_count)
		cell = block__cell(block, &block->fields[block->field_count - 1], row);
	strbuf__puts(out, cell__show(cell, &text));
}
