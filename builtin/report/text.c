// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/report/text.h"

#include <stdatomic.h>

#include "base/digits.h"
#include "base/long_names.h"
#include "base/parallel.h"
#include "base/text.h"
#include "builtin/report/graph_text.h"
#include "ui/cell.h"

enum {
	PERCENT_WIDTH = 8,
	COUNT_WIDTH = 12,
	MOST_EXACT_SAMPLES = 1000,
	ROWS_IN_BATCH = 256,
	LEVEL_INDENT = 3,
	WIDEST_COLUMN = 4096,
	NARROWEST_NAME = 16,
};

/* A column of text: a sort key, a tracepoint's field, or a figure for each event. */
struct text_column {
	struct column column;
	size_t value; /* of a tracepoint's field: its position plus one */
	int width;    /* negative to align left */
	bool is_cut, is_shortened;
};

struct table_printer {
	const struct report_table *table;
	const struct report_style *style;
	VECTOR(struct text_column) columns;
	size_t width;  /* of the terminal, or 0 */
	size_t levels; /* of a hierarchy, less one */
	struct strbuf text;
};

static const void *text_column__cell(const struct text_column *column, const struct report_row *row)
{
	if (column->value)
		return row->field_values[column->value - 1];
	return *(const void *const *)((const char *)row + column->column.offset);
}

static void add_column(struct table_printer *printer, struct column described, size_t value)
{
	const range_list *widths = &printer->style->widths;
	size_t position = printer->columns.count;
	struct text_column column = { described, value, .width = (int)strlen(described.heading) };
	int each = described.type == CELL_PERCENTS ? PERCENT_WIDTH : COUNT_WIDTH;

	if (position < widths->count && widths->items[position].first) {
		column.width = (int)MIN(widths->items[position].first, WIDEST_COLUMN);
		column.is_cut = true;
	} else if (described.type != CELL_TEXT) {
		column.width = each * (int)printer->table->event_count;
	} else {
		vector__for_each(row, &printer->table->rows)
			column.width = MAX(column.width,
					   (int)text__width(text_column__cell(&column, row)));
	}
	column.width *= described.type == CELL_TEXT && !value ? -1 : 1;
	vector__push(&printer->columns, column);
}

static void choose_columns(struct table_printer *printer)
{
	const struct report_table *table = printer->table;
	const struct report_options *options = &table->report->options;

	for (size_t i = 0; i < options->fields.count; i++) {
		enum report_field field = options->fields.keys[i];
		struct column column = report_field__column(field, options);

		/* In a group, each event has other fields, so they stay in one column. */
		if (field != SORT_TRACE_FIELDS || table->event_count > 1 || options->is_hierarchy) {
			add_column(printer, column, 0);
			continue;
		}
		for (size_t value = 0; value < table->fields.count; value++) {
			column.heading = table->fields.items[value];
			add_column(printer, column, value + 1);
		}
	}
}

static size_t table_printer__line_width(const struct table_printer *printer)
{
	size_t width = 0;

	vector__for_each(column, &printer->columns)
		width += 2 + (size_t)abs(column->width);
	return width;
}

static bool is_constant(const struct table_printer *printer, const struct text_column *column)
{
	const struct section rows = { SECTION_ROWS(printer->table->rows.items,
						   printer->table->rows.count) };

	return column->column.role == ROLE_KEY && !column->value &&
	       section__is_constant(&rows, &column->column, 0, rows.row_count);
}

/* On a terminal, constant columns give way first, and then the widest names. */
static void fit_columns(struct table_printer *printer)
{
	for (size_t i = printer->columns.count;
	     i-- && table_printer__line_width(printer) > printer->width;) {
		struct text_column *column = &printer->columns.items[i];

		if (is_constant(printer, column))
			memmove(column, column + 1,
				(--printer->columns.count - i) * sizeof(*column));
	}
	while (table_printer__line_width(printer) > printer->width) {
		struct text_column *widest = NULL;
		int most = 0;

		vector__for_each(column, &printer->columns) {
			/* The function's name gets three times the room of another text. */
			int weight = -column->width * (column->column.role == ROLE_NAME ? 1 : 3);

			if (column->width < -NARROWEST_NAME && weight > most) {
				widest = column;
				most = weight;
			}
		}
		if (!widest)
			return;
		widest->width++;
		widest->is_shortened = true;
	}
}

static void add_title(const struct report_table *table, struct strbuf *out)
{
	u64 samples = table->shown.samples;
	const char *unit = " KMG";

	for (; samples > MOST_EXACT_SAMPLES && unit[1]; unit++)
		samples /= 1000;
	strbuf__printf(out, "#\n# Samples: %" PRIu64 "%c of event%s '", samples, *unit,
		       plural(table->event_count));
	text__add(out, table->name);
	strbuf__printf(out, "'\n# Event count (approx.): %" PRIu64 "\n#\n", table->shown.period);
}

static void add_text(struct strbuf *out, const struct text_column *column, const char *text)
{
	(column->is_cut ? text__add_fitted : text__add_padded)(out, text, column->width);
}

static void add_headings(struct table_printer *printer)
{
	const char *separator = printer->style->separator;
	struct strbuf *out = &printer->text;

	vector__for_each(column, &printer->columns) {
		strbuf__puts(out, column == printer->columns.items ? "# " : separator ?: "  ");
		add_text(out, column, column->column.heading);
	}
	vector__for_each(column, &printer->columns) {
		if (separator)
			break;
		strbuf__puts(out, column == printer->columns.items ? "\n# " : "  ");
		strbuf__repeat(out, '.', (size_t)abs(column->width));
	}
	strbuf__puts(out, separator ? "\n" : "\n#\n");
}

static void add_figures(const struct table_printer *printer, const struct text_column *column,
			const struct report_row *row, struct strbuf *out)
{
	const void *cell = text_column__cell(column, row);
	size_t events = printer->table->event_count, start = out->length;
	size_t width = printer->style->separator ? 0 : (size_t)column->width / events;

	for (size_t i = 0; i < events; i++) {
		strbuf__add(out, " ", !width);
		if (column->column.type == CELL_PERCENTS)
			digits__percent(out, ((const double *)cell)[i], width);
		else
			digits__decimal(out, ((const u64 *)cell)[i], width, ' ');
	}
	strbuf__repeat(out, ' ',
		       (size_t)column->width - MIN((size_t)column->width, out->length - start));
}

/* So that a line can be split at the separator, that becomes a dot within a name. */
static void add_key(const struct table_printer *printer, const struct text_column *column,
		    const struct report_row *row, struct strbuf *out)
{
	const char *separator = printer->style->separator;
	const char *text = text_column__cell(column, row);
	size_t start = out->length;
	AUTO_STRBUF shortened = { 0 };

	if (column->is_shortened) {
		name__add_shortened(&shortened, text, (size_t)-column->width);
		text = strbuf__text(&shortened);
	}
	if (column == vector__last(&printer->columns) && column->width < 0 && !column->is_cut)
		text__add(out, text);
	else
		add_text(out, column, text);
	for (char *at = out->bytes + start;
	     separator && *separator != ' ' && (at = strchr(at, *separator));)
		*at++ = '.';
}

static void add_row(const struct table_printer *printer, const struct report_row *row,
		    struct strbuf *out)
{
	const char *separator = printer->style->separator;

	vector__for_each(column, &printer->columns) {
		strbuf__puts(out, !separator			     ? "  "
				  : column == printer->columns.items ? ""
								     : separator);
		(column->column.type == CELL_TEXT ? add_key : add_figures)(printer, column, row,
									   out);
	}
	strbuf__puts(out, "\n");
	report_row__add_graph(row, printer->width, out);
}

static void add_hierarchy_headings(struct table_printer *printer)
{
	AUTO_STRBUF figures = { 0 };
	AUTO_STRBUF keys = { 0 };

	vector__for_each(column, &printer->columns) {
		if (column->column.type == CELL_TEXT) {
			strbuf__printf(&keys, "%s%s", keys.length ? " / " : "",
				       column->column.heading);
			continue;
		}
		strbuf__repeat(&figures, ' ', figures.length ? 2 : LEVEL_INDENT * printer->levels);
		add_text(&figures, column, column->column.heading);
	}
	strbuf__printf(&printer->text, "# %s  %s\n# ", strbuf__text(&figures), strbuf__text(&keys));
	strbuf__repeat(&printer->text, '.', figures.length);
	strbuf__puts(&printer->text, "  ");
	strbuf__repeat(&printer->text, '.', keys.length);
	strbuf__puts(&printer->text, "\n#\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are sort keys. */
static void add_level(struct table_printer *printer, const struct report_row *parent, size_t level)
{
	struct strbuf *out = &printer->text;

	for (const struct report_row *row = parent->children;
	     row && row < parent->children + parent->child_count; row++) {
		strbuf__repeat(out, ' ', LEVEL_INDENT * level);
		vector__for_each(column, &printer->columns) {
			if (column->column.type == CELL_TEXT)
				continue;
			strbuf__puts(out, "  ");
			add_figures(printer, column, row, out);
		}
		strbuf__repeat(out, ' ', LEVEL_INDENT * printer->levels + 2);
		text__add(out, row->level_text);
		strbuf__puts(out, "\n");
		if (row->suffixes.count)
			report_row__add_graph(row, printer->width, out);
		add_level(printer, row, level + 1);
	}
}

static void flush(struct strbuf *text, FILE *out)
{
	fputs(strbuf__text(text), out);
	strbuf__truncate(text, 0);
}

/* Rows share nothing, and their call graphs take time, so they are made side by side. */
struct row_batch {
	const struct table_printer *printer;
	size_t first, count;
	atomic_size_t next;
	struct strbuf texts[ROWS_IN_BATCH];
};

static struct error *make_rows(void *context, unsigned int worker UNUSED)
{
	struct row_batch *batch = context;

	for (size_t i; (i = atomic_fetch_add(&batch->next, 1)) < batch->count;) {
		struct strbuf text = { 0 };

		add_row(batch->printer, &batch->printer->table->rows.items[batch->first + i],
			&text);
		batch->texts[i] = text;
	}
	return NULL;
}

static void print_rows(const struct table_printer *printer, FILE *out)
{
	const struct report *report = printer->table->report;
	size_t rows = printer->table->rows.count;
	unsigned int threads =
		report->options.graph.style == GRAPH_NONE ? 1 : report->input->session->threads;

	for (size_t first = 0; first < rows; first += ROWS_IN_BATCH) {
		struct row_batch batch = { printer, first,
					   .count = MIN(rows - first, ROWS_IN_BATCH) };

		error__free(parallel__run(threads, make_rows, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			fputs(strbuf__text(&batch.texts[i]), out);
			strbuf__exit(&batch.texts[i]);
		}
	}
}

static void print_table(const struct report_table *table, const struct report_style *style,
			size_t width, FILE *out)
{
	struct table_printer printer = { table, style, .width = width, .levels = SIZE_MAX };
	bool is_hierarchy = table->report->options.is_hierarchy;

	choose_columns(&printer);
	if (width && !is_hierarchy && !style->separator && !style->widths.count)
		fit_columns(&printer);
	vector__for_each(column, &printer.columns)
		printer.levels += column->column.type == CELL_TEXT;
	is_hierarchy &= printer.levels != SIZE_MAX;
	if (!style->hides_headings) {
		add_title(table, &printer.text);
		(is_hierarchy ? add_hierarchy_headings : add_headings)(&printer);
	}
	if (is_hierarchy)
		add_level(&printer, &table->root, 0);
	flush(&printer.text, out);
	if (!is_hierarchy)
		print_rows(&printer, out);
	strbuf__puts(&printer.text, "\n\n");
	flush(&printer.text, out);
	vector__exit(&printer.columns);
	strbuf__exit(&printer.text);
}

struct error *report__print(const void *context, const struct view *view, FILE *out)
{
	const struct report_text *text = context;

	if (!text->style.hides_headings)
		fprintf(out, "#\n# Total Lost Samples: %" PRIu64 "\n", text->report->lost_samples);
	vector__for_each(table, &text->report->tables)
		print_table(table, &text->style, view->text_width, out);
	return NULL;
}
