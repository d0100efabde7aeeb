// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "tests/unit/support/unit.h"
#include "ui/render.h"

struct row {
	const char *name;
	u64 count, wait, address;
	double share;
	const u64 *samples;
	const double *percents;
};

enum {
	NAME,
	COUNT,
	WAIT,
	SHARE,
	ADDRESS,
	SAMPLES,
	PERCENTS
};

#define AT(member) offsetof(struct row, member)

static const struct column columns[] = {
	[NAME] = { "name", "Name", CELL_TEXT, ROLE_NAME, AT(name), 6, NULL },
	[COUNT] = { "count", "n", CELL_COUNT, ROLE_MEASURE, AT(count), 3, NULL },
	[WAIT] = { "wait_ns", "wait", CELL_NANOSECONDS, ROLE_MEASURE, AT(wait), 0, NULL },
	[SHARE] = { "share", "share", CELL_PERCENT, ROLE_MEASURE, AT(share), -1, NULL },
	[ADDRESS] = { "address", NULL, CELL_ADDRESS, ROLE_LABEL, AT(address), 0, NULL },
	[SAMPLES] = { "samples", "Samples", CELL_COUNTS, ROLE_MEASURE, AT(samples), 0, NULL },
	[PERCENTS] = { "percents", NULL, CELL_PERCENTS, ROLE_MEASURE, AT(percents), 0, NULL },
};

static const char *const events[] = { "clock", "faults" };
static const u64 samples[] = { 5, 0 };
static const double percents[] = { 99.5, NAN };
static const struct row rows[] = {
	{ "a long name", 7, 3070000, 0xff10, 12.5, samples, percents },
	{ NULL, CELL_ABSENT, CELL_ABSENT, CELL_ABSENT, NAN, NULL, NULL },
};

static const struct section table = {
	.name = "rows",
	SECTION_COLUMNS(columns),
	SECTION_ROWS(rows, ARRAY_SIZE(rows)),
	.series = events,
	.series_count = ARRAY_SIZE(events),
};

static struct section section_of(enum section_kind kind, size_t column, const struct row *row)
{
	return (struct section){ kind, .name = "s", .columns = &columns[column], .column_count = 1,
				 SECTION_ROWS(row, 1) };
}

static void render_csv(const struct view *view, FILE *out)
{
	assert_null(view__render_csv(view, NULL, out));
}

static void render_json(const struct view *view, FILE *out)
{
	assert_succeeds(view__render_json(view, out));
}

static void assert_renders(void (*render)(const struct view *, FILE *),
			   const struct section *sections, size_t count, const char *expected)
{
	AUTO_VIEW view = { 0 };
	AUTO_FREE char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < count; i++)
		view__add(&view, &sections[i]);
	render(&view, out);
	fclose(out);
	assert_string_equal(text, expected);
}

static struct error *open_name(void *context UNUSED, const void *row, struct view *detail)
{
	struct section section = section_of(SECTION_LIST, NAME, row);

	view__add(detail, &section);
	return NULL;
}

static struct error *open_badly(void *context UNUSED, const void *row UNUSED, struct view *detail)
{
	arena__strdup(&detail->arena, "must not leak");
	return error__new("no detail");
}

TEST(text_widens_columns_and_opens_no_row)
{
	struct section section = table;

	section.open = open_name;
	assert_renders(view__render_text, &section, 1,
		       "       Name   n    wait   share  clock faults\n"
		       "\n"
		       "a long name   7 3.07 ms   12.50%     5      0\n"
		       "          -   -       -   -          -      -\n");
}

TEST(text_scales_nanoseconds)
{
	static const struct {
		u64 wait;
		const char *text;
	} cases[] = {
		{ 0, "0 ns\n" },
		{ 999, "999 ns\n" },
		{ 1000, "1.00 us\n" },
		{ 15075937, "15.08 ms\n" },
		{ 1690000000, "1.69 s\n" },
		{ 90000000000, "1.50 m\n" },
		{ 7200000000000, "2.00 h\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct row row = { .wait = cases[i].wait };
		struct section section = section_of(SECTION_LIST, WAIT, &row);

		assert_renders(view__render_text, &section, 1, cases[i].text);
	}
}

TEST(text_parts_sections_and_leaves_data_out)
{
	const struct section sections[] = {
		{ .name = "hidden", .title = "Hidden", .data_only = true },
		{ SECTION_RECORD, .name = "totals", "Totals", .columns = columns, .column_count = 2,
		  SECTION_ROWS(rows, 1) },
		section_of(SECTION_LIST, SHARE, rows),
	};

	assert_renders(view__render_text, sections, ARRAY_SIZE(sections),
		       "Totals\n\nName: a long name\n   n:           7\n\n12.50%\n");
}

TEST(json_keeps_types_and_writes_null_for_absent)
{
	assert_renders(render_json, &table, 1,
		       "{\n  \"rows\": [\n"
		       "    {\"name\": \"a long name\", \"count\": 7, \"wait_ns\": 3070000, "
		       "\"share\": 12.5, \"address\": \"0xff10\", \"samples\": [5, 0], "
		       "\"percents\": [99.5, null]},\n"
		       "    {\"name\": null, \"count\": null, \"wait_ns\": null, "
		       "\"share\": null, \"address\": null, \"samples\": [null, null], "
		       "\"percents\": [null, null]}\n"
		       "  ]\n}\n");
}

TEST(json_opens_rows_and_counts_exactly)
{
	const struct row row = { "x", .count = UINT64_MAX - 1 };
	struct section sections[] = { section_of(SECTION_RECORD, COUNT, &row), { .name = "none" } };

	sections[0].open = open_name;
	assert_renders(render_json, sections, ARRAY_SIZE(sections),
		       "{\n  \"s\": {\"count\": 18446744073709551614,\n"
		       "    \"s\": [\n      \"x\"\n    ]\n  },\n"
		       "  \"none\": []\n}\n");
}

static void render_json_in_vain(const struct view *view, FILE *out)
{
	assert_outcome(view__render_json(view, out), "no detail");
}

TEST(json_stays_unfinished_if_a_row_fails_to_open)
{
	struct section section = section_of(SECTION_RECORD, COUNT, rows);

	section.open = open_badly;
	assert_renders(render_json_in_vain, &section, 1, "{\n  \"s\": {\"count\": 7");
}

TEST(csv_has_every_column_unscaled)
{
	assert_renders(render_csv, &table, 1,
		       "name,count,wait_ns,share,address,samples:clock,samples:faults,"
		       "percents:clock,percents:faults\n"
		       "a long name,7,3070000,12.50,0xff10,5,0,99.50,\n"
		       ",,,,,,,,\n");
}

TEST(hostile_names_are_inert_in_every_medium)
{
	static const struct {
		const char *name, *text, *json, *csv;
	} cases[] = {
		{ "\033[2J\n", "\\x1b[2J\\x0a", "\\u001B[2J\\n", "\\x1b[2J\\x0a" },
		{ "\xc2\x9b", "\\xc2\\x9b", "\\u009B", "\\xc2\\x9b" },
		{ "a\177z", "a\\x7fz", "a\\\\x7fz", "a\\x7fz" },
		{ "a\xffz", "a\\xffz", "a\\\\xffz", "a\\xffz" },
		{ "f(\"a\",b)", "f(\"a\",b)", "f(\\\"a\\\",b)", "\"f(\"\"a\"\",b)\"" },
		{ "=1+2+3", "=1+2+3", "=1+2+3", "'=1+2+3" },
		{ " @SUM(1)", " @SUM(1)", " @SUM(1)", "' @SUM(1)" },
		{ "a;=1+2", "a;=1+2", "a;=1+2", "\"a;=1+2\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct row row = { .name = cases[i].name };
		struct section section = section_of(SECTION_RECORD, NAME, &row);
		AUTO_FREE char *text = xasprintf("Name: %s\n", cases[i].text);
		AUTO_FREE char *json =
			xasprintf("{\n  \"s\": {\"name\": \"%s\"}\n}\n", cases[i].json);
		AUTO_FREE char *csv = xasprintf("name\n%s\n", cases[i].csv);

		assert_renders(view__render_text, &section, 1, text);
		assert_renders(render_json, &section, 1, json);
		assert_renders(render_csv, &section, 1, csv);
	}
}

TEST(text_sorts_up_numbers_down_and_absent_last)
{
	static const u64 fewer[] = { 5, 1 }, more[] = { 5, 2 };
	static const double smaller[] = { 1, 9 }, larger[] = { 2, 0 };
	const struct row first = { "a", 2, 2, 2, 2, more, larger };
	const struct row second = { "b", 1, 1, 1, 1, fewer, smaller };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		assert_true(column__compare(&columns[i], 2, &first, &second) < 0);
		assert_true(column__compare(&columns[i], 2, &second, &first) > 0);
		assert_true(column__compare(&columns[i], 2, &second, &rows[1]) < 0);
		assert_int_equal(column__compare(&columns[i], 2, &first, &first), 0);
		assert_int_equal(column__compare(&columns[i], 2, &rows[1], &rows[1]), 0);
	}
}

TEST(sections_are_found_by_name)
{
	AUTO_VIEW view = { 0 };

	view__add(&view, &table);
	assert_ptr_equal(view__section(&view, "rows"), view.sections.items);
	assert_null(view__section(&view, "row"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_widens_columns_and_opens_no_row),
		cmocka_unit_test(text_scales_nanoseconds),
		cmocka_unit_test(text_parts_sections_and_leaves_data_out),
		cmocka_unit_test(json_keeps_types_and_writes_null_for_absent),
		cmocka_unit_test(json_opens_rows_and_counts_exactly),
		cmocka_unit_test(json_stays_unfinished_if_a_row_fails_to_open),
		cmocka_unit_test(csv_has_every_column_unscaled),
		cmocka_unit_test(hostile_names_are_inert_in_every_medium),
		cmocka_unit_test(text_sorts_up_numbers_down_and_absent_last),
		cmocka_unit_test(sections_are_found_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
