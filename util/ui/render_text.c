// SPDX-License-Identifier: GPL-2.0-only
#include "base/long_names.h"
#include "base/text.h"
#include "ui/cell.h"
#include "ui/render.h"

/* A wider cell pushes its own row out of line, rather than every row off the screen. */
enum {
	WIDEST_COLUMN = 48,
	NARROWEST_NAME = 24,
	NARROWEST_TEXT = 16,
	WIDEST_GAP = 3,
};

/* A column as it is printed: one with series becomes a field for each. */
struct text_field {
	const struct column *column;
	size_t series;
	const char *heading;
	size_t width;
	size_t limit; /* to which its texts are shortened, or 0 */
};

struct printer {
	const struct section *section;
	size_t row_count; /* that are shown */
	size_t width;	  /* of the terminal, or 0 */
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

	AUTO_STRBUF source = { 0 };
	AUTO_STRBUF name = { 0 };

	if (column__has_source(field->column) && !cell.absent) {
		text__add_source(&source, cell.text + strspn(cell.text, " \t"), 1);
		cell.text = strbuf__text(&source);
	}
	if (field->limit && !cell.absent) {
		name__add_shortened(&name, cell.text, field->limit);
		cell.text = strbuf__text(&name);
	}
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

/* Where the alignment turns, both texts touch the gap, so it is wider. */
static size_t printer__gap(const struct printer *printer, const struct text_field *field)
{
	if (field == printer->fields.items)
		return 0;
	return field->column->width < 0 && field[-1].column->width >= 0 ? WIDEST_GAP : 1;
}

static void printer__put(struct printer *printer, const struct text_field *field, const char *text)
{
	bool left = field->column->width < 0;

	strbuf__repeat(&printer->line, ' ', printer__gap(printer, field));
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

static size_t printer__table_width(const struct printer *printer)
{
	size_t width = 0;

	vector__for_each(field, &printer->fields)
		width += printer__gap(printer, field) + field->width;
	return width;
}

static bool says_nothing(const struct printer *printer, const struct text_field *field)
{
	const struct section *section = printer->section;

	if (printer->row_count == 1)
		return column__cell(field->column, section->rows, field->series).absent;
	return field->column->role != ROLE_NAME &&
	       section__is_constant(section, field->column, field->series, printer->row_count);
}

static size_t text_field__least_width(const struct text_field *field)
{
	if (field->column->type != CELL_TEXT)
		return field->width;
	return field->column->role == ROLE_NAME ? NARROWEST_NAME : NARROWEST_TEXT;
}

static void printer__drop_field(struct printer *printer, size_t index)
{
	struct text_field *field = &printer->fields.items[index];

	memmove(field, field + 1, (--printer->fields.count - index) * sizeof(*field));
}

static void drop_constant_fields(struct printer *printer)
{
	for (size_t i = printer->fields.count;
	     i-- && printer__table_width(printer) > printer->width;) {
		if (says_nothing(printer, &printer->fields.items[i]))
			printer__drop_field(printer, i);
	}
}

/* The width that the table would have if all its texts were as short as they may be. */
static size_t printer__least_width(const struct printer *printer)
{
	size_t width = printer__table_width(printer);

	vector__for_each(field, &printer->fields)
		width -= field->width - MIN(field->width, text_field__least_width(field));
	return width;
}

static void drop_other_keys(struct printer *printer)
{
	bool has_name = section__naming_column(printer->section)->role == ROLE_NAME;

	for (size_t i = 0; has_name && i < printer->fields.count &&
			   printer__least_width(printer) > printer->width;) {
		if (printer->fields.items[i].column->role == ROLE_KEY)
			printer__drop_field(printer, i);
		else
			i++;
	}
}

static void shorten_texts(struct printer *printer)
{
	while (printer__table_width(printer) > printer->width) {
		struct text_field *widest = NULL;

		vector__for_each(field, &printer->fields) {
			if (field->width > text_field__least_width(field) &&
			    (!widest || field->width > widest->width))
				widest = field;
		}
		if (!widest)
			return;
		widest->limit = --widest->width;
	}
}

static void set_width(struct printer *printer, struct text_field *field)
{
	field->width = text__width(field->heading);
	for (size_t row = 0; row < printer->row_count; row++) {
		size_t width = text__width(printer__cell(printer, field, row));

		field->width = MAX(field->width, width);
	}
}

static void fit_table(struct printer *printer)
{
	vector__for_each(field, &printer->fields) {
		size_t usual = field->width;

		set_width(printer, field);
		field->width = MAX(field->width, usual);
	}
	if (printer__table_width(printer) <= printer->width)
		return;
	vector__for_each(field, &printer->fields) {
		set_width(printer, field);
		field->width += field->column->type != CELL_TEXT;
	}
	drop_constant_fields(printer);
	drop_other_keys(printer);
	shorten_texts(printer);
}

static void print_table(struct printer *printer)
{
	vector__for_each(field, &printer->fields) {
		text_field__widen(field, field->heading);
		for (size_t row = 0; row < printer->row_count; row++)
			text_field__widen(field, printer__cell(printer, field, row));
	}
	if (printer->width)
		fit_table(printer);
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

static void section__render_text(const struct section *section, size_t width, FILE *out)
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
		.width = width,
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
		section__render_text(section, view->text_width, out);
		separator = "\n";
	}
}
