// SPDX-License-Identifier: GPL-2.0-only
#include "ui/cell.h"

#include <math.h>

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
	case CELL_PERCENT:
		return percent_cell(*(const double *)place);
	default:
		return number_cell(column->type, *(const u64 *)place);
	}
}

static void add_duration(struct strbuf *out, u64 nanoseconds)
{
	/* The names are equally long, so that the decimal points line up. */
	static const struct {
		double nanoseconds;
		const char *name;
	} units[] = {
		{ 3600e9, "h " }, { 60e9, "m " }, { 1e9, "s " }, { 1e6, "ms" }, { 1e3, "us" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double scaled = (double)nanoseconds / units[i].nanoseconds;

		if (scaled >= 1) {
			strbuf__printf(out, "%.2f %s", scaled, units[i].name);
			return;
		}
	}
	strbuf__printf(out, "%" PRIu64 " ns", nanoseconds);
}

void cell__add_readable(const struct cell *cell, struct strbuf *out)
{
	if (cell->absent)
		strbuf__puts(out, "-");
	else if (cell->type == CELL_TEXT)
		text__add(out, cell->text);
	else if (cell->type == CELL_ADDRESS)
		strbuf__printf(out, "%016" PRIx64, cell->number);
	else if (cell->type == CELL_NANOSECONDS)
		add_duration(out, cell->number);
	else if (cell->type == CELL_PERCENT)
		strbuf__printf(out, "%.2f%%", cell->percent);
	else
		strbuf__printf(out, "%" PRIu64, cell->number);
}
