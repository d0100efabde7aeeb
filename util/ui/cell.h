// SPDX-License-Identifier: GPL-2.0-only
/* Reads, formats and compares the single values in a view's rows, for the renderers. */
#pragma once

#include "base/strbuf.h"
#include "ui/view.h"

/* One value. Its type is never CELL_COUNTS or CELL_PERCENTS. */
struct cell {
	enum cell_type type;
	bool absent;
	union {
		const char *text;
		u64 number;
		double percent; /* also a change of any kind */
	};
};

static inline bool cell__is_change(const struct cell *cell)
{
	return cell->type >= CELL_COUNT_CHANGE;
}

static inline bool column__has_series(const struct column *column)
{
	return column->type == CELL_COUNTS || column->type == CELL_PERCENTS;
}

/* The number of values that the column has in each row. */
static inline size_t column__span(const struct column *column, size_t series_count)
{
	return column__has_series(column) ? series_count : 1;
}

/* @series is below the column's span. */
struct cell column__cell(const struct column *column, const void *row, size_t series);

/* Appends the cell as people read it: "3.07 ms", "12.50%", or "-" if absent. Text is escaped. */
void cell__add_readable(const struct cell *cell, struct strbuf *out);

/* Orders two cells of one type, as column__compare() orders rows. */
int cell__compare(struct cell a, struct cell b);

/* The first value of the column of that name, which is absent if there is no such column. */
struct cell section__cell(const struct section *section, const char *name, size_t row);

/* The greatest of the row's values of "percent", or 0. */
double section__heat(const struct section *section, size_t row);

/* Whether a column says the same of all the first @rows, of which there are several. */
bool section__is_constant(const struct section *section, const struct column *column, size_t series,
			  size_t rows);

/* Whether the column holds names of code or data, which base/long_names.h can shorten. */
static inline bool column__has_names(const struct column *column)
{
	return column->type == CELL_TEXT && (column->role == ROLE_NAME || column->role == ROLE_KEY);
}

/* Whether the column holds lines of source, in which a tab is indentation. */
static inline bool column__has_source(const struct column *column)
{
	return column->type == CELL_TEXT && column->heading && !strcmp(column->heading, "Source");
}

static inline bool section__is_listing(const struct section *section)
{
	return section->shape == SHAPE_CODE || section->shape == SHAPE_SOURCE;
}
