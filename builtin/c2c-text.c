// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/c2c-text.h"

#include <limits.h>
#include <string.h>

#include "base/text.h"

enum {
	GAP = 2,
	LABEL_WIDTH = 34,
	NAME_WIDTH = 30,
	MOST_FIELDS = 24,
};

/* A place in a table, for one of a section's columns, which has the lower heading and the width. */
struct field {
	const char *column;
	const char
		*above; /* the upper heading; NULL if that of a field to the left spans this too */
	int limit;	/* the width at which text is cut, or 0 */
};

/* clang-format off */
static const struct field line_fields[] = {
	{ "index", .above = "" },
	{ "address", .above = "----------- Cacheline ----------" },
	{ .column = "memory_nodes" }, { .column = "physical_addresses" },
	{ "percent", .above = "Tot" },
	{ "hitm", .above = "------- Load Hitm -------" },
	{ .column = "local_hitm" }, { .column = "remote_hitm" },
	{ "records", .above = "Total" },
	{ "loads", .above = "Total" },
	{ "stores", .above = "Total" },
	{ "store_l1_hit", .above = "--------- Stores --------" },
	{ .column = "store_l1_miss" }, { .column = "store_no_level" },
	{ "fill_buffer_hit", .above = "----- Core Load Hit -----" },
	{ .column = "l1_hit" }, { .column = "l2_hit" },
	{ "local_hit", .above = "- LLC Load Hit --" }, { .column = "local_hitm" },
	{ "remote_hit", .above = "- RMT Load Hit --" }, { .column = "remote_hitm" },
	{ "local_dram", .above = "--- Load Dram ----" }, { .column = "remote_dram" },
	{ 0 },
};

/* The line's own counts, which head its offsets. */
static const struct field heading_fields[] = {
	{ .column = "index" }, { .column = "remote_hitm" }, { .column = "local_hitm" },
	{ .column = "store_l1_hit" }, { .column = "store_l1_miss" }, { .column = "store_no_level" },
	{ .column = "address" },
	{ 0 },
};

static const struct field offset_fields[] = {
	{ "remote_hitm_percent", .above = "----- HITM -----" }, { .column = "local_hitm_percent" },
	{ "store_l1_hit_percent", .above = "------- Store Refs ------" },
	{ .column = "store_l1_miss_percent" }, { .column = "store_no_level_percent" },
	{ "offset", .above = "--------- Data address ---------" },
	{ .column = "memory_nodes" }, { .column = "physical_addresses" },
	{ "code_address", .above = "" },
	{ "remote_hitm_cycles", .above = "---------- cycles ----------" },
	{ .column = "local_hitm_cycles" }, { .column = "load_cycles" },
	{ "records", .above = "Total" },
	{ "cpus", .above = "cpu" },
	{ "symbol", .above = "", .limit = NAME_WIDTH },
	{ "dso", .above = "Shared" },
	{ "source", .above = "", .limit = NAME_WIDTH },
	{ "cpu_nodes", .above = "" },
	{ 0 },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(line_fields) <= MOST_FIELDS && ARRAY_SIZE(offset_fields) <= MOST_FIELDS,
	       "a table has room for its fields");

/* Fields that have found their columns. */
struct table {
	const struct field *fields;
	size_t count;
	const struct column *columns[MOST_FIELDS];
	int widths[MOST_FIELDS];
};

#define CELL(type, column, row) (*(type const *)((const char *)(row) + (column)->offset))

static struct table table__of(const struct field *fields, const struct section *section)
{
	struct table table = { .fields = fields };

	for (; fields[table.count].column; table.count++) {
		const struct column *column = section->columns;

		while (strcmp(column->name, fields[table.count].column) != 0)
			column++;
		table.columns[table.count] = column;
		table.widths[table.count] = abs(column->width);
	}
	return table;
}

static const char *text_of(const struct column *column, const void *row)
{
	return CELL(const char *, column, row) ?: "N/A";
}

/* Widens the columns of text for the rows of @section. */
static void table__fit(struct table *table, const struct section *section)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct column *column = table->columns[i];
		int limit = table->fields[i].limit ?: INT_MAX;

		for (size_t row = 0; column->type == CELL_TEXT && row < section->row_count; row++) {
			int width = (int)text__width(text_of(column, section__row(section, row)));

			table->widths[i] = MAX(table->widths[i], MIN(width, limit));
		}
	}
}

static void add_cell(struct strbuf *out, const struct column *column, int width, const void *row)
{
	char address[sizeof("0x") + 16];

	switch (column->type) {
	case CELL_TEXT:
		text__add_fitted(out, text_of(column, row), column->width < 0 ? -width : width);
		break;
	case CELL_ADDRESS:
		snprintf(address, sizeof(address), "0x%" PRIx64, CELL(u64, column, row));
		text__add_padded(out, address, width);
		break;
	case CELL_PERCENT:
		strbuf__printf(out, "%*.2f%%", width - 1, CELL(double, column, row));
		break;
	default:
		strbuf__printf(out, "%*" PRIu64, width, CELL(u64, column, row));
	}
}

static void table__add_row(const struct table *table, const void *row, struct strbuf *out)
{
	for (size_t i = 0; i < table->count; i++) {
		strbuf__repeat(out, ' ', GAP);
		add_cell(out, table->columns[i], table->widths[i], row);
	}
	while (out->bytes[out->length - 1] == ' ')
		strbuf__truncate(out, out->length - 1);
	strbuf__puts(out, "\n");
}

/* @margin heads a first column that the rows leave empty, or is "". */
static void table__add_headings(const struct table *table, const char *margin, struct strbuf *out)
{
	size_t margin_width = strlen(margin);
	int first_gap = margin_width ? GAP : 0;

	strbuf__printf(out, "#\n# %*s", (int)margin_width, "");
	for (size_t i = 0; i < table->count;) {
		const char *above = table->fields[i].above;
		int width = table->widths[i] + (i ? GAP : first_gap);

		for (i++; i < table->count && !table->fields[i].above; i++)
			width += GAP + table->widths[i];
		text__add_padded(out, above, width);
	}

	strbuf__printf(out, "\n# %s", margin);
	for (size_t i = 0; i < table->count; i++)
		text__add_padded(out, table->columns[i]->heading,
				 table->widths[i] + (i ? GAP : first_gap));

	strbuf__puts(out, "\n# ");
	strbuf__repeat(out, '.', margin_width);
	for (size_t i = 0; i < table->count; i++) {
		strbuf__repeat(out, ' ', (size_t)(i ? GAP : first_gap));
		strbuf__repeat(out, '.', (size_t)table->widths[i]);
	}
	strbuf__puts(out, "\n#\n");
}

static void add_banner(struct strbuf *out, const char *title, int indent)
{
	static const char rule[] = "=================================================";

	if (out->length)
		strbuf__puts(out, "\n");
	strbuf__printf(out, "%s\n%*s%-*s\n%s\n", rule, indent, "", (int)strlen(rule) - indent,
		       title, rule);
}

static void add_label(struct strbuf *out, const char *label)
{
	strbuf__printf(out, "  %-*s: ", LABEL_WIDTH, label);
}

static void add_record(struct strbuf *out, const struct section *section, int indent)
{
	add_banner(out, section->title, indent);
	for (size_t i = 0; i < section->column_count; i++) {
		const struct column *column = &section->columns[i];

		add_label(out, column->heading);
		if (column->type == CELL_PERCENT)
			strbuf__printf(out, "%*.1f%%", column->width,
				       CELL(double, column, section->rows));
		else
			add_cell(out, column, column->width, section->rows);
		strbuf__puts(out, "\n");
	}
}

static void add_details(struct strbuf *out, const struct section *events)
{
	add_banner(out, "c2c details", 17);
	for (size_t i = 0; i < events->row_count; i++) {
		add_label(out, i ? "" : events->columns->heading);
		text__add(out, text_of(events->columns, section__row(events, i)));
		strbuf__puts(out, "\n");
	}
	add_label(out, "Cachelines sort on");
	strbuf__puts(out, "Total HITMs\n");
	add_label(out, "Cacheline data grouping");
	strbuf__puts(out, "offset,iaddr\n");
}

static void add_lines(struct strbuf *out, const struct section *lines)
{
	struct table table = table__of(line_fields, lines);

	table__fit(&table, lines);
	add_banner(out, lines->title, 11);
	table__add_headings(&table, "", out);
	for (size_t i = 0; i < lines->row_count; i++)
		table__add_row(&table, section__row(lines, i), out);
}

/* What lies behind each line. All are opened first, because they share their headings. */
struct opened_lines {
	struct view *details;
	size_t count;
};

static void opened_lines__exit(struct opened_lines *opened)
{
	for (size_t i = 0; i < opened->count; i++)
		view__exit(&opened->details[i]);
	free(opened->details);
}

static const struct section *opened_lines__offsets(const struct opened_lines *opened, size_t index)
{
	return view__section(&opened->details[index], "offsets");
}

static void add_offsets(struct strbuf *out, const struct section *lines,
			const struct opened_lines *opened)
{
	static const char rule[] =
		"  ----------------------------------------------------------------------\n";
	static const char margin[] = "  Num";
	struct table heading = table__of(heading_fields, lines);
	struct table table = table__of(offset_fields, opened_lines__offsets(opened, 0));

	for (size_t i = 0; i < opened->count; i++)
		table__fit(&table, opened_lines__offsets(opened, i));
	table__add_headings(&table, margin, out);
	for (size_t i = 0; i < opened->count; i++) {
		const struct section *offsets = opened_lines__offsets(opened, i);

		strbuf__printf(out, "%s%s", i ? "\n" : "", rule);
		table__add_row(&heading, section__row(lines, i), out);
		strbuf__puts(out, rule);
		for (size_t row = 0; row < offsets->row_count; row++) {
			strbuf__repeat(out, ' ', GAP + strlen(margin));
			table__add_row(&table, section__row(offsets, row), out);
		}
	}
}

static struct error *add_pareto(struct strbuf *out, const struct section *lines)
{
	add_banner(out, "Shared Cache Line Distribution Pareto", 6);
	if (!lines->row_count) {
		strbuf__puts(out, "#\n");
		return NULL;
	}

	GUARD(opened_lines__exit)
	struct opened_lines opened = {
		.details = xcalloc(lines->row_count, sizeof(struct view)),
		.count = lines->row_count,
	};

	for (size_t i = 0; i < opened.count; i++)
		TRY(lines->open(lines->context, section__row(lines, i), &opened.details[i]));
	add_offsets(out, lines, &opened);
	return NULL;
}

static struct error *print(UNUSED const void *context, const struct view *view, FILE *file)
{
	const struct section *lines = view__section(view, "lines");
	AUTO_STRBUF out = { 0 };

	add_record(&out, view__section(view, "totals"), 12);
	add_record(&out, view__section(view, "shared"), 4);
	add_details(&out, view__section(view, "events"));
	if (lines) {
		add_lines(&out, lines);
		TRY(add_pareto(&out, lines));
	}
	fputs(strbuf__text(&out), file);
	return NULL;
}

const struct text_layout c2c_text_layout = { .print = print };
