// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/report/text.h"

#include <stdatomic.h>

#include "base/digits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "builtin/report/graph_text.h"

enum {
	PERCENT_WIDTH = 8,
	COUNT_WIDTH = 12,
	MOST_EXACT_SAMPLES = 1000,
	ROWS_IN_BATCH = 256,
};

/* A column of text: a sort key, or an array in the row with a figure for each event. */
struct report_field {
	const char *heading;
	enum cell_type type;
	size_t offset;
	int width; /* negative to align left */
};

struct table_printer {
	const struct report_table *table;
	VECTOR(struct report_field) fields;
	struct strbuf text;
};

static const void *report_field__in(const struct report_field *field, const struct report_row *row)
{
	return *(const void *const *)((const char *)row + field->offset);
}

static void add_figures(struct table_printer *printer, const char *heading, enum cell_type type,
			size_t offset)
{
	int each = type == CELL_PERCENTS ? PERCENT_WIDTH : COUNT_WIDTH;

	vector__push(&printer->fields,
		     (struct report_field){ heading, type, offset,
					    each * (int)printer->table->event_count });
}

static void add_key(struct table_printer *printer, enum sort_key key)
{
	const char *heading = sort_key_words[key].heading;
	size_t width = strlen(heading);

	vector__for_each(row, &printer->table->rows)
		width = MAX(width, text__width(row->texts[key]));
	vector__push(&printer->fields, (struct report_field){ heading, CELL_TEXT,
							      offsetof(struct report_row, texts) +
								      key * sizeof(char *),
							      -(int)width });
}

static void choose_fields(struct table_printer *printer)
{
	const struct report_options *options = &printer->table->report->options;

	if (!options->hides_children)
		add_figures(printer, "Children", CELL_PERCENTS, offsetof(struct report_row, total));
	add_figures(printer, options->hides_children ? "Overhead" : "Self", CELL_PERCENTS,
		    offsetof(struct report_row, self));
	if (options->shows_samples)
		add_figures(printer, "Samples", CELL_COUNTS, offsetof(struct report_row, samples));
	if (options->shows_period)
		add_figures(printer, "Period", CELL_COUNTS, offsetof(struct report_row, period));
	for (size_t i = 0; i < options->sort.count; i++)
		add_key(printer, options->sort.keys[i]);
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

static void add_headings(struct table_printer *printer)
{
	struct strbuf *out = &printer->text;

	vector__for_each(field, &printer->fields) {
		strbuf__puts(out, field == printer->fields.items ? "# " : "  ");
		text__add_padded(out, field->heading, field->width);
	}
	vector__for_each(field, &printer->fields) {
		strbuf__puts(out, field == printer->fields.items ? "\n# " : "  ");
		strbuf__repeat(out, '.', (size_t)abs(field->width));
	}
	strbuf__puts(out, "\n#\n");
}

static void add_row(const struct table_printer *printer, const struct report_row *row,
		    struct strbuf *out)
{
	vector__for_each(field, &printer->fields) {
		const void *cell = report_field__in(field, row);

		strbuf__puts(out, "  ");
		if (field->type == CELL_TEXT) {
			text__add_padded(out, cell,
					 field == vector__last(&printer->fields) ? 0
										 : field->width);
			continue;
		}
		for (size_t i = 0; i < printer->table->event_count; i++) {
			if (field->type == CELL_PERCENTS)
				digits__percent(out, ((const double *)cell)[i], PERCENT_WIDTH);
			else
				digits__decimal(out, ((const u64 *)cell)[i], COUNT_WIDTH, ' ');
		}
	}
	strbuf__puts(out, "\n");
	report_row__add_graph(row, out);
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

static void print_table(const struct report_table *table, FILE *out)
{
	struct table_printer printer = { .table = table };

	choose_fields(&printer);
	add_title(table, &printer.text);
	add_headings(&printer);
	flush(&printer.text, out);
	print_rows(&printer, out);
	strbuf__puts(&printer.text, "\n\n");
	flush(&printer.text, out);
	vector__exit(&printer.fields);
	strbuf__exit(&printer.text);
}

struct error *report__print(const void *context, const struct view *view UNUSED, FILE *out)
{
	const struct report *report = context;

	fprintf(out, "#\n# Total Lost Samples: %" PRIu64 "\n", report->lost_samples);
	vector__for_each(table, &report->tables)
		print_table(table, out);
	return NULL;
}
