// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "ui/cell.h"
#include "ui/render.h"

/* A wider cell pushes its own row out of line, rather than every row off the screen. */
enum {
	WIDEST_COLUMN = 48
};

/* A column as it is printed: one with series becomes a field for each. */
struct text_field {
	const struct column *column;
	size_t series;
	const char *heading;
	size_t width;
};

struct printer {
	const struct section *section;
	size_t row_count; /* that are shown */
	VECTOR(struct text_field) fields;
	struct strbuf line, cell;
	FILE *out;
};

static void printer__exit(struct printer *printer)
{
	vector__exit(&printer->fields);
	strbuf__exit(&printer->line);
	strbuf__exit(&printer->cell);
}

static void printer__add_fields(struct printer *printer, const struct column *column)
{
	const struct section *section = printer->section;
	size_t span = column__span(column, section->series_count);

	for (size_t i = 0; i < span; i++) {
		struct text_field field = {
			.column = column,
			.series = i,
			.heading = span > 1 ? section->series[i] : column->heading,
			.width = (size_t)abs(column->width),
		};

		vector__push(&printer->fields, field);
	}
}

/* The text lasts until the next call. */
static const char *printer__cell(struct printer *printer, const struct text_field *field,
				 size_t row)
{
	struct cell cell =
		column__cell(field->column, section__row(printer->section, row), field->series);

	strbuf__truncate(&printer->cell, 0);
	cell__add_readable(&cell, &printer->cell);
	return strbuf__text(&printer->cell);
}

static void printer__end_line(struct printer *printer)
{
	struct strbuf *line = &printer->line;

	while (line->length && line->bytes[line->length - 1] == ' ')
		strbuf__truncate(line, line->length - 1);
	fprintf(printer->out, "%s\n", strbuf__text(line));
	strbuf__truncate(line, 0);
}

static void printer__put(struct printer *printer, const struct text_field *field, const char *text)
{
	bool left = field->column->width < 0;

	/* Where the alignment turns, both texts touch the gap, so it is wider. */
	if (field != printer->fields.items)
		strbuf__puts(&printer->line, left && field[-1].column->width >= 0 ? "   " : " ");
	text__add_padded(&printer->line, text, left ? -(int)field->width : (int)field->width);
}

static void text_field__widen(struct text_field *field, const char *text)
{
	size_t width = text__width(text);

	if (width <= WIDEST_COLUMN)
		field->width = MAX(field->width, width);
}

static void print_rows(struct printer *printer)
{
	for (size_t row = 0; row < printer->row_count; row++) {
		vector__for_each(field, &printer->fields)
			printer__put(printer, field, printer__cell(printer, field, row));
		printer__end_line(printer);
	}
}

static void print_table(struct printer *printer)
{
	vector__for_each(field, &printer->fields) {
		text_field__widen(field, field->heading);
		for (size_t row = 0; row < printer->row_count; row++)
			text_field__widen(field, printer__cell(printer, field, row));
	}
	if (!printer->section->hides_headings) {
		vector__for_each(field, &printer->fields)
			printer__put(printer, field, field->heading);
		printer__end_line(printer);
		printer__end_line(printer);
	}
	print_rows(printer);
}

static void print_record(struct printer *printer)
{
	struct text_field headings = { 0 }, values = { 0 };

	if (!printer->section->row_count)
		return;
	vector__for_each(field, &printer->fields) {
		text_field__widen(&headings, field->heading);
		text_field__widen(field, printer__cell(printer, field, 0));
		if (field->column->width >= 0)
			values.width = MAX(values.width, field->width);
	}
	vector__for_each(field, &printer->fields) {
		text__add_padded(&printer->line, field->heading, (int)headings.width);
		strbuf__puts(&printer->line, ": ");
		text__add_padded(&printer->line, printer__cell(printer, field, 0),
				 field->column->width < 0 ? 0 : (int)values.width);
		printer__end_line(printer);
	}
}

static void section__render_text(const struct section *section, FILE *out)
{
	static void (*const print[])(struct printer *) = {
		[SECTION_TABLE] = print_table,
		[SECTION_RECORD] = print_record,
		[SECTION_LIST] = print_rows,
	};
	GUARD(printer__exit)
	struct printer printer = {
		.section = section,
		.row_count = MIN(section->row_count, section->rows_in_text ?: SIZE_MAX),
		.out = out,
	};

	for (size_t i = 0; i < section->column_count; i++) {
		if (section->columns[i].heading)
			printer__add_fields(&printer, &section->columns[i]);
	}
	if (section->title) {
		text__add(&printer.line, section->title);
		printer__end_line(&printer);
		printer__end_line(&printer);
	}
	print[section->kind](&printer);
	if (printer.row_count < section->row_count)
		fprintf(out, "  ... and %zu more\n", section->row_count - printer.row_count);
}

void view__render_text(const struct view *view, FILE *out)
{
	const char *separator = "";

	vector__for_each(section, &view->sections) {
		if (section->data_only)
			continue;
		fputs(separator, out);
		section__render_text(section, out);
		separator = "\n";
	}
}
