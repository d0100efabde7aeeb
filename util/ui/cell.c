// SPDX-License-Identifier: GPL-2.0-only
#include "ui/cell.h"

#include <math.h>
#include <string.h>

#include "base/digits.h"
#include "base/text.h"

static struct cell number_cell(enum cell_type type, u64 number)
{
	return (struct cell){ .type = type, .absent = number == CELL_ABSENT, .number = number };
}

static struct cell percent_cell(double percent)
{
	return (struct cell){ CELL_PERCENT, .absent = !isfinite(percent), .percent = percent };
}

struct cell column__cell(const struct column *column, const void *row, size_t series)
{
	const void *place = (const char *)row + column->offset;

	switch (column->type) {
	case CELL_TEXT: {
		const char *text = *(const char *const *)place;

		return (struct cell){ .type = CELL_TEXT, .absent = !text, .text = text };
	}
	case CELL_COUNTS: {
		const u64 *counts = *(const u64 *const *)place;

		return number_cell(CELL_COUNT, counts ? counts[series] : CELL_ABSENT);
	}
	case CELL_PERCENTS: {
		const double *percents = *(const double *const *)place;

		return percent_cell(percents ? percents[series] : NAN);
	}
	case CELL_FLAG:
		return number_cell(CELL_FLAG, *(const bool *)place);
	case CELL_PERCENT:
		return percent_cell(*(const double *)place);
	case CELL_COUNT_CHANGE:
	case CELL_TIME_CHANGE:
	case CELL_PERCENT_CHANGE: {
		struct cell change = percent_cell(*(const double *)place);

		change.type = column->type;
		return change;
	}
	default:
		return number_cell(column->type, *(const u64 *)place);
	}
}

/* Units of one letter are padded, so that the decimal points line up. */
static void add_duration(struct strbuf *out, u64 nanoseconds)
{
	digits__duration(out, nanoseconds);
	if (nanoseconds >= NS_PER_SECOND)
		strbuf__puts(out, " ");
}

static void add_change(struct strbuf *out, const struct cell *cell)
{
	double size = fabs(cell->percent);

	strbuf__puts(out, cell->percent < 0 ? "-" : cell->percent > 0 ? "+" : "");
	if (cell->type == CELL_TIME_CHANGE)
		add_duration(out, (u64)MIN(size, 1e19));
	else
		strbuf__printf(out, cell->type == CELL_PERCENT_CHANGE ? "%.0f%%" : "%.0f", size);
}

void cell__add_readable(const struct cell *cell, struct strbuf *out)
{
	if (cell->absent)
		strbuf__puts(out, "-");
	else if (cell->type == CELL_TEXT)
		text__add(out, cell->text);
	else if (cell__is_change(cell))
		add_change(out, cell);
	else if (cell->type == CELL_ADDRESS)
		strbuf__printf(out, "%016" PRIx64, cell->number);
	else if (cell->type == CELL_NANOSECONDS)
		add_duration(out, cell->number);
	else if (cell->type == CELL_PERCENT)
		digits__percent(out, cell->percent, 0);
	else
		digits__decimal(out, cell->number, 0, ' ');
}

int cell__compare(struct cell a, struct cell b)
{
	if (a.absent || b.absent)
		return COMPARE(a.absent, b.absent);
	if (a.type == CELL_TEXT)
		return strcmp(a.text, b.text);
	if (a.type == CELL_PERCENT || cell__is_change(&a))
		return COMPARE(b.percent, a.percent);
	return COMPARE(b.number, a.number);
}

int column__compare(const struct column *column, size_t series_count, const void *a, const void *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < column__span(column, series_count); i++)
		order = cell__compare(column__cell(column, a, i), column__cell(column, b, i));
	return order;
}

struct cell section__cell(const struct section *section, const char *name, size_t row)
{
	const struct column *column = section__column(section, name);

	if (!column || !column__span(column, section->series_count))
		return (struct cell){ .absent = true };
	return column__cell(column, section__row(section, row), 0);
}

bool section__is_constant(const struct section *section, const struct column *column, size_t series,
			  size_t rows)
{
	for (size_t row = 1; row < rows; row++) {
		if (cell__compare(column__cell(column, section->rows, series),
				  column__cell(column, section__row(section, row), series)))
			return false;
	}
	return rows > 1;
}

double section__heat(const struct section *section, size_t row)
{
	const struct column *column = section__column(section, "percent");
	double heat = 0;

	for (size_t i = 0; column && i < column__span(column, section->series_count); i++) {
		struct cell cell = column__cell(column, section__row(section, row), i);

		if (!cell.absent && cell.type == CELL_PERCENT)
			heat = MAX(heat, cell.percent);
	}
	return heat;
}
