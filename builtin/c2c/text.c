// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/c2c/text.h"

#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "ui/render.h"

enum {
	GAP = 2,
	CHAIN_INDENT = 16,
	LABEL_WIDTH = 34,
	NAME_WIDTH = 30,
	MOST_FIELDS = 32,
};

/* What the options ask for, beside the bits of enum c2c_grouping. */
enum trait {
	PEERS = C2C_BY_DSO << 1,
	HITMS = PEERS << 1,
	ALL_HITMS = PEERS << 2,
	LOCAL_HITMS = PEERS << 3,
	REMOTE_HITMS = PEERS << 4,
	SINGLE_LINES = PEERS << 5,
	DOUBLE_LINES = PEERS << 6,
	SOURCE = PEERS << 7,
	NODES = PEERS << 8,
	NODE_SHARES = PEERS << 9,
	NODE_PEER_SHARES = PEERS << 10,
	NODE_CPUS = PEERS << 11,
};

/* A place in a table, for one of a section's columns, which has the lower heading and the width. */
struct c2c_field {
	const char *column;
	const char *above; /* the upper heading; NULL if one to the left spans this too */
	const char *below; /* the lower heading, if not the column's */
	int limit;	   /* the width at which text is cut, or 0 */
	unsigned int when; /* it is there with any of these traits; 0 for always */
};

/* clang-format off */
static const struct c2c_field line_fields[] = {
	{ "index", .above = "" },
	{ "address", .above = "----------- Cacheline ----------", .when = SINGLE_LINES },
	{ "address", .above = "------- Double-Cacheline -------", .when = DOUBLE_LINES },
	{ .column = "memory_nodes" }, { .column = "physical_addresses" },
	{ "percent", .above = "Tot", .when = ALL_HITMS },
	{ "percent", .above = "Lcl", .when = LOCAL_HITMS },
	{ "percent", .above = "Rmt", .when = REMOTE_HITMS },
	{ "percent", .above = "Peer", .below = "Snoop", .when = PEERS },
	{ "hitm", .above = "------- Load Hitm -------", .when = HITMS },
	{ "local_hitm", .when = HITMS }, { "remote_hitm", .when = HITMS },
	{ "peer", .above = "------- Load Peer -------", .when = PEERS },
	{ "local_peer", .when = PEERS }, { "remote_peer", .when = PEERS },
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
static const struct c2c_field heading_fields[] = {
	{ .column = "index" },
	{ "remote_hitm", .when = HITMS }, { "local_hitm", .when = HITMS },
	{ "remote_peer", .when = PEERS }, { "local_peer", .when = PEERS },
	{ .column = "store_l1_hit" }, { .column = "store_l1_miss" }, { .column = "store_no_level" },
	{ .column = "address" },
	{ 0 },
};

static const struct c2c_field offset_fields[] = {
	{ "remote_hitm_percent", .above = "----- HITM -----", .when = HITMS },
	{ "local_hitm_percent", .when = HITMS },
	{ "remote_peer_percent", .above = "-- Peer Snoop --", .when = PEERS },
	{ "local_peer_percent", .when = PEERS },
	{ "store_l1_hit_percent", .above = "------- Store Refs ------" },
	{ .column = "store_l1_miss_percent" }, { .column = "store_no_level_percent" },
	{ "offset", .above = "--------- Data address ---------" },
	{ .column = "memory_nodes" }, { .column = "physical_addresses" },
	{ "pid", .above = "", .when = C2C_BY_PID },
	{ "thread", .above = "", .when = C2C_BY_TID },
	{ "code_address", .above = "", .when = C2C_BY_CODE },
	{ "remote_hitm_cycles", .above = "---------- cycles ----------", .when = HITMS },
	{ "local_hitm_cycles", .when = HITMS },
	{ "remote_peer_cycles", .above = "---------- cycles ----------", .when = PEERS },
	{ "local_peer_cycles", .when = PEERS },
	{ .column = "load_cycles" },
	{ "records", .above = "Total" },
	{ "cpus", .above = "cpu" },
	{ "symbol", .above = "", .limit = NAME_WIDTH, .when = C2C_BY_CODE },
	{ "dso", .above = "Shared", .when = C2C_BY_CODE | C2C_BY_DSO },
	{ "source", .above = "", .limit = NAME_WIDTH, .when = SOURCE },
	{ "cpu_nodes", .above = "", .when = NODES },
	{ "cpu_nodes", .above = "", .below = "Node{cpus %hitms %stores}", .when = NODE_SHARES },
	{ "cpu_nodes", .above = "", .below = "Node{cpus %peers %stores}", .when = NODE_PEER_SHARES },
	{ "cpu_nodes", .above = "", .below = "Node{cpu list}", .when = NODE_CPUS },
	{ 0 },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(line_fields) <= MOST_FIELDS && ARRAY_SIZE(offset_fields) <= MOST_FIELDS,
	       "a table has room for its fields");

/* Fields that have found their columns. */
struct c2c_table {
	size_t count;
	struct c2c_field fields[MOST_FIELDS];
	const struct column *columns[MOST_FIELDS];
	int widths[MOST_FIELDS];
};

#define CELL(type, column, row) (*(type const *)((const char *)(row) + (column)->offset))

static unsigned int traits_of(const struct c2c_options *options)
{
	static const unsigned int of_display[C2C_DISPLAYS] = {
		[C2C_DISPLAY_TOTAL] = HITMS | ALL_HITMS,
		[C2C_DISPLAY_LOCAL] = HITMS | LOCAL_HITMS,
		[C2C_DISPLAY_REMOTE] = HITMS | REMOTE_HITMS,
		[C2C_DISPLAY_PEER] = PEERS,
	};
	const unsigned int of_nodes[] = {
		[C2C_NODE_NUMBERS] = NODES,
		[C2C_NODE_SHARES] =
			options->display == C2C_DISPLAY_PEER ? NODE_PEER_SHARES : NODE_SHARES,
		[C2C_NODE_CPUS] = NODE_CPUS,
	};

	return options->grouping | of_display[options->display] | of_nodes[options->node_detail] |
	       (options->double_lines ? DOUBLE_LINES : SINGLE_LINES) |
	       (options->grouping & C2C_BY_CODE && !options->no_source ? SOURCE : 0);
}

static struct c2c_table c2c_table__of(const struct c2c_field *fields, const struct section *section,
				      const struct c2c_options *options)
{
	unsigned int traits = traits_of(options);
	struct c2c_table table = { 0 };

	for (; fields->column; fields++) {
		const struct column *column = section__column(section, fields->column);
		struct c2c_field field = *fields;

		if (field.when && !(field.when & traits))
			continue;
		field.below = field.below ?: column->heading;
		field.limit = options->full_symbols ? 0 : field.limit;
		table.fields[table.count] = field;
		table.columns[table.count] = column;
		table.widths[table.count++] = MAX(abs(column->width), (int)strlen(field.below));
	}
	return table;
}

static const char *text_of(const struct column *column, const void *row)
{
	return CELL(const char *, column, row) ?: "N/A";
}

/* Widens the columns of text for the rows of @section. */
static void c2c_table__fit(struct c2c_table *table, const struct section *section)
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

static void c2c_table__add_row(const struct c2c_table *table, const void *row, struct strbuf *out)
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
static void c2c_table__add_headings(const struct c2c_table *table, const char *margin,
				    struct strbuf *out)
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
		text__add_padded(out, table->fields[i].below,
				 table->widths[i] + (i ? GAP : first_gap));

	strbuf__puts(out, "\n# ");
	strbuf__repeat(out, '.', margin_width);
	for (size_t i = 0; i < table->count; i++) {
		strbuf__repeat(out, ' ', (size_t)(i ? GAP : first_gap));
		strbuf__repeat(out, '.', (size_t)table->widths[i]);
	}
	strbuf__puts(out, "\n#\n");
}

static const char banner_rule[] = "=================================================";

static void add_banner(struct strbuf *out, const char *title, int indent)
{
	if (out->length)
		strbuf__puts(out, "\n");
	strbuf__printf(out, "%s\n%*s%-*s\n%s\n", banner_rule, indent, "",
		       (int)strlen(banner_rule) - indent, title, banner_rule);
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

static void add_details(struct strbuf *out, const struct section *events,
			const struct c2c_options *options)
{
	add_banner(out, "c2c details", 17);
	for (size_t i = 0; i < events->row_count; i++) {
		add_label(out, i ? "" : events->columns->heading);
		text__add(out, text_of(events->columns, section__row(events, i)));
		strbuf__puts(out, "\n");
	}
	add_label(out, "Cachelines sort on");
	strbuf__printf(out, "%s\n", c2c_rankings[options->display].title);
	add_label(out, "Cacheline data grouping");
	c2c_grouping__describe(options->grouping, out);
	strbuf__puts(out, "\n");
}

static void add_lines(struct strbuf *out, const struct section *lines,
		      const struct c2c_options *options)
{
	struct c2c_table table = c2c_table__of(line_fields, lines, options);

	c2c_table__fit(&table, lines);
	add_banner(out, lines->title, 11);
	c2c_table__add_headings(&table, "", out);
	for (size_t i = 0; i < lines->row_count; i++)
		c2c_table__add_row(&table, section__row(lines, i), out);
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

static struct error *add_call_chains(struct strbuf *out, const struct section *offsets,
				     const void *offset)
{
	AUTO_VIEW detail = { 0 };

	TRY(offsets->open(offsets->context, offset, &detail));

	const struct section *chains = view__section(&detail, "call_chains");

	for (size_t row = 0; row < chains->row_count; row++) {
		strbuf__repeat(out, ' ', CHAIN_INDENT);
		for (size_t i = 0; i < chains->column_count; i++) {
			const struct column *column = &chains->columns[i];

			strbuf__repeat(out, ' ', GAP);
			if (column->type == CELL_TEXT)
				text__add(out, text_of(column, section__row(chains, row)));
			else
				add_cell(out, column, column->width, section__row(chains, row));
		}
		strbuf__puts(out, "\n");
	}
	return NULL;
}

static struct error *add_offsets(struct strbuf *out, const struct section *lines,
				 const struct opened_lines *opened,
				 const struct c2c_options *options)
{
	static const char rule[] =
		"  ----------------------------------------------------------------------\n";
	static const char margin[] = "  Num";
	struct c2c_table heading = c2c_table__of(heading_fields, lines, options);
	struct c2c_table table =
		c2c_table__of(offset_fields, opened_lines__offsets(opened, 0), options);

	for (size_t i = 0; i < opened->count; i++)
		c2c_table__fit(&table, opened_lines__offsets(opened, i));
	c2c_table__add_headings(&table, margin, out);
	for (size_t i = 0; i < opened->count; i++) {
		const struct section *offsets = opened_lines__offsets(opened, i);

		strbuf__printf(out, "%s%s", i ? "\n" : "", rule);
		c2c_table__add_row(&heading, section__row(lines, i), out);
		strbuf__puts(out, rule);
		for (size_t row = 0; row < offsets->row_count; row++) {
			strbuf__repeat(out, ' ', GAP + strlen(margin));
			c2c_table__add_row(&table, section__row(offsets, row), out);
			if (offsets->open)
				TRY(add_call_chains(out, offsets, section__row(offsets, row)));
		}
	}
	return NULL;
}

static struct error *add_pareto(struct strbuf *out, const struct section *lines,
				const struct c2c_options *options)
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
	return add_offsets(out, lines, &opened, options);
}

static struct error *print_tables(const struct c2c_options *options, const struct view *view,
				  FILE *file)
{
	const struct section *lines = view__section(view, "lines");
	AUTO_STRBUF out = { 0 };

	add_record(&out, view__section(view, "totals"), 12);
	add_record(&out, view__section(view, "shared"), 4);
	add_details(&out, view__section(view, "events"), options);
	if (lines) {
		add_lines(&out, lines, options);
		TRY(add_pareto(&out, lines, options));
	}
	fputs(strbuf__text(&out), file);
	return NULL;
}

struct error *c2c_text__print(const void *context, const struct view *view, FILE *out)
{
	const struct c2c_text *text = context;
	const struct view findings = { .sections = { view->sections.items + text->table_sections,
						     view->sections.count - text->table_sections,
						     0 },
				       .text_width = view->text_width };

	if (text->table_sections)
		TRY(print_tables(text->options, view, out));
	if (text->table_sections && findings.sections.count)
		fprintf(out, "%s\n%*s\n%s\n", banner_rule,
			(int)(strlen(banner_rule) + strlen("Findings")) / 2, "Findings",
			banner_rule);
	view__render_text(&findings, out);
	return NULL;
}
