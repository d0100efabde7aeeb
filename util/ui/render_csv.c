// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/text.h"
#include "ui/cell.h"
#include "ui/render.h"

static void put_text(FILE *out, const char *text, const char *separator)
{
	AUTO_STRBUF buffer = { 0 };
	char first = text[strspn(text, " ")];

	/* A spreadsheet would run a cell that starts so; after an apostrophe, it is text. */
	if (first && strchr("=+-@", first))
		strbuf__puts(&buffer, "'");
	text__add(&buffer, text);

	const char *escaped = strbuf__text(&buffer);

	/* In many locales, a spreadsheet splits at semicolons. */
	if (!strpbrk(escaped, ",;\"") && !strstr(escaped, separator)) {
		fputs(escaped, out);
		return;
	}
	fputc('"', out);
	for (; *escaped; escaped++) {
		if (*escaped == '"')
			fputc('"', out);
		fputc(*escaped, out);
	}
	fputc('"', out);
}

static void put_cell(FILE *out, struct cell cell, const char *separator)
{
	if (cell.absent)
		return;
	if (cell.type == CELL_TEXT)
		put_text(out, cell.text, separator);
	else if (cell.type == CELL_PERCENT || cell.type == CELL_PERCENT_CHANGE)
		fprintf(out, "%.2f", cell.percent);
	else if (cell__is_change(&cell))
		fprintf(out, "%.0f", cell.percent);
	else
		fprintf(out, cell.type == CELL_ADDRESS ? "0x%" PRIx64 : "%" PRIu64, cell.number);
}

static void put_name(FILE *out, const struct section *section, const struct column *column,
		     size_t series)
{
	AUTO_STRBUF name = { 0 };

	strbuf__printf(&name, "%s%s", column->role == ROLE_BASELINE ? "baseline." : "",
		       column->name);
	if (column__has_series(column))
		strbuf__printf(&name, ":%s", section->series[series]);
	put_text(out, strbuf__text(&name), ",");
}

void section__render_csv_fields(const struct section *section, const void *row, FILE *out)
{
	const char *separator = "";

	for (size_t i = 0; i < section->column_count; i++) {
		const struct column *column = &section->columns[i];

		for (size_t j = 0; j < column__span(column, section->series_count); j++) {
			fputs(separator, out);
			separator = ",";
			if (row)
				put_cell(out, column__cell(column, row, j), ",");
			else
				put_name(out, section, column, j);
		}
	}
}

void section__render_csv_line(const struct section *section, const void *row, FILE *out)
{
	section__render_csv_fields(section, row, out);
	fputc('\n', out);
}

void cell__render_csv(const struct cell *cell, FILE *out)
{
	put_cell(out, *cell, ",");
}

void section__render_separated(const struct section *section, const char *separator, FILE *out)
{
	size_t shown = 0;

	while (shown < section->column_count && section->columns[shown].heading)
		shown++;

	if (!section->hides_headings) {
		fputs("# output:", out);
		for (size_t i = 0; i < shown; i++)
			fprintf(out, "%s %s", i ? separator : "", section->columns[i].heading);
		fputc('\n', out);
	}

	for (size_t row = 0; row < section->row_count; row++) {
		for (size_t i = 0; i < shown; i++) {
			struct cell cell =
				column__cell(&section->columns[i], section__row(section, row), 0);

			if (i)
				fprintf(out, "%s ", separator);
			if (cell.type == CELL_ADDRESS && !cell.absent)
				fprintf(out, "%" PRIx64, cell.number);
			else
				put_cell(out, cell, separator);
		}
		fputc('\n', out);
	}
}
