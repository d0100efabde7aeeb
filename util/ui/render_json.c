// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "ui/cell.h"
#include "ui/render.h"

enum {
	/* In ASCII, no character that a terminal obeys is left but DEL. */
	DUMP_FLAGS = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10),
	INDENT = 2,
};

/* An object or an array that is being written. */
struct container {
	FILE *out;
	int depth;
	bool has_items;
	bool has_lines;
};

static struct container container__open(const struct container *parent, char bracket)
{
	fputc(bracket, parent->out);
	return (struct container){ .out = parent->out, .depth = parent->depth + 1 };
}

static void container__close(const struct container *container, char bracket)
{
	if (container->has_lines)
		fprintf(container->out, "\n%*s", (container->depth - 1) * INDENT, "");
	fputc(bracket, container->out);
}

/* Starts an item on the same line. */
static void container__next(struct container *container)
{
	if (container->has_items)
		fputs(", ", container->out);
	container->has_items = true;
}

static void container__next_line(struct container *container)
{
	fprintf(container->out, "%s\n%*s", container->has_items ? "," : "",
		container->depth * INDENT, "");
	container->has_items = container->has_lines = true;
}

static void put_json(FILE *out, json_t *value)
{
	json_dumpf(must_allocate(value), out, DUMP_FLAGS);
	json_decref(value);
}

static bool needs_no_escape(const char *text)
{
	while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
		text++;
	return !*text;
}

/* Text is kept exactly, unless JSON can't hold it or Jansson would not escape it. */
void text__render_json(const char *text, FILE *out)
{
	if (likely(needs_no_escape(text))) {
		fputc('"', out);
		fputs(text, out);
		fputc('"', out);
		return;
	}

	json_t *exact = strchr(text, '\x7f') ? NULL : json_string(text);
	AUTO_STRBUF escaped = { 0 };

	if (!exact)
		text__add(&escaped, text);
	put_json(out, exact ?: json_string(strbuf__text(&escaped)));
}

static void put_key(FILE *out, const char *name)
{
	text__render_json(name, out);
	fputs(": ", out);
}

static void put_cell(FILE *out, struct cell cell)
{
	if (cell.absent)
		fputs("null", out);
	else if (cell.type == CELL_TEXT)
		text__render_json(cell.text, out);
	else if (cell.type == CELL_PERCENT || cell.type == CELL_PERCENT_CHANGE)
		put_json(out, json_real(cell.percent));
	else if (cell__is_change(&cell))
		fprintf(out, "%.0f", cell.percent);
	else if (cell.type == CELL_FLAG)
		fputs(cell.number ? "true" : "false", out);
	else if (cell.type == CELL_ADDRESS)
		fprintf(out, "\"0x%" PRIx64 "\"", cell.number);
	else /* Jansson's integers are signed. */
		fprintf(out, "%" PRIu64, cell.number);
}

static void put_column(const struct container *parent, const struct section *section,
		       const struct column *column, const void *row)
{
	if (!column__has_series(column)) {
		put_cell(parent->out, column__cell(column, row, 0));
		return;
	}

	struct container array = container__open(parent, '[');

	for (size_t i = 0; i < section->series_count; i++) {
		container__next(&array);
		put_cell(array.out, column__cell(column, row, i));
	}
	container__close(&array, ']');
}

static struct error *put_sections(struct container *object, const struct view *view);

/* The baseline's measures are the last columns, from @first on. */
static void put_baseline(struct container *parent, const struct section *section, size_t first,
			 const void *row)
{
	bool is_absent = true;

	container__next(parent);
	put_key(parent->out, "baseline");
	for (size_t i = first; i < section->column_count; i++)
		is_absent &= !column__span(&section->columns[i], section->series_count) ||
			     column__cell(&section->columns[i], row, 0).absent;
	if (is_absent) {
		fputs("null", parent->out);
		return;
	}

	struct container object = container__open(parent, '{');

	for (size_t i = first; i < section->column_count; i++) {
		container__next(&object);
		put_key(object.out, section->columns[i].name);
		put_column(&object, section, &section->columns[i], row);
	}
	container__close(&object, '}');
}

static struct error *put_row(const struct container *parent, const struct section *section,
			     const void *row)
{
	struct container object = container__open(parent, '{');
	size_t i = 0;

	for (; i < section->column_count && section->columns[i].role != ROLE_BASELINE; i++) {
		container__next(&object);
		put_key(object.out, section->columns[i].name);
		put_column(&object, section, &section->columns[i], row);
	}
	if (i < section->column_count)
		put_baseline(&object, section, i, row);
	if (section->open) {
		AUTO_VIEW detail = { 0 };

		TRY(section->open(section->context, row, &detail));
		TRY(put_sections(&object, &detail));
	}
	container__close(&object, '}');
	return NULL;
}

static struct error *put_rows(const struct container *parent, const struct section *section)
{
	struct container array = container__open(parent, '[');

	for (size_t i = 0; i < section->row_count && !ferror(array.out); i++) {
		container__next_line(&array);
		if (section->kind == SECTION_LIST)
			put_column(&array, section, section->columns, section__row(section, i));
		else
			TRY(put_row(&array, section, section__row(section, i)));
	}
	container__close(&array, ']');
	return NULL;
}

static struct error *put_sections(struct container *object, const struct view *view)
{
	vector__for_each(section, &view->sections) {
		for (size_t i = 0; section->is_top_level && i < section->column_count; i++) {
			container__next_line(object);
			put_key(object->out, section->columns[i].name);
			put_column(object, section, &section->columns[i], section->rows);
		}
		if (section->text_only || section->is_top_level)
			continue;
		container__next_line(object);
		put_key(object->out, section->name);
		if (section->kind != SECTION_RECORD)
			TRY(put_rows(object, section));
		else if (section->row_count)
			TRY(put_row(object, section, section->rows));
		else
			fputs("null", object->out);
	}
	return NULL;
}

struct error *view__render_json(const struct view *view, FILE *out)
{
	struct container object = container__open(&(struct container){ .out = out }, '{');

	TRY(put_sections(&object, view));
	container__close(&object, '}');
	fputc('\n', out);
	return NULL;
}

struct error *section__render_json_row(const struct section *section, const void *row, FILE *out)
{
	/* As deep as the rows of a view's table. */
	return put_row(&(struct container){ .out = out, .depth = 2 }, section, row);
}
