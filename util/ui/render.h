// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a view to a stream as text, JSON or CSV. These functions do not report a failed write, so
 * the owner of the stream must check ferror().
 */
#pragma once

#include <stdio.h>

#include "ui/cell.h"

/*
 * Columns are as wide as their widest cell, and rows are not opened. Nothing is cut, unless the
 * view has a text_width: then constant columns give way first, then keys if they must, and long
 * names.
 */
void view__render_text(const struct view *view, FILE *out);

/* One object, in ASCII. Rows are opened one at a time; fails if one of them does. */
MUST_CHECK struct error *view__render_json(const struct view *view, FILE *out);

/*
 * Each table is a line of names and its rows; a blank line parts them. What rows open into makes
 * further tables, whose rows name their parents. @name picks one table, unless it is NULL.
 */
MUST_CHECK struct error *view__render_csv(const struct view *view, const char *name, FILE *out);

/* The view's timeline in the Chrome trace format, which Perfetto reads. */
void view__render_trace(const struct view *view, FILE *out);

/* Writes @text as a JSON string, in ASCII. */
void text__render_json(const char *text, FILE *out);

/* The leading columns of a table that text shows, unscaled, as upstream's -x prints them. */
void section__render_separated(const struct section *section, const char *separator, FILE *out);

/* For rows that are written as they come: one object, and one line, of names if @row is NULL. */
MUST_CHECK struct error *section__render_json_row(const struct section *section, const void *row,
						  FILE *out);
void section__render_csv_line(const struct section *section, const void *row, FILE *out);

/* The parts of such a line: all but its end, and one field. */
void section__render_csv_fields(const struct section *section, const void *row, FILE *out);
void cell__render_csv(const struct cell *cell, FILE *out);
