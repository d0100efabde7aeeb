// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/unit.h"
#include "ui/cell.h"
#include "ui/comparison/join.h"

struct sampled_row {
	const char *name, *dso, *text;
	u64 samples;
};

typedef const struct sampled_row row_table[8];

#define AT(member) offsetof(struct sampled_row, member)

static const struct column columns[] = {
	{ "name", "Name", CELL_TEXT, ROLE_NAME, AT(name), 0, NULL },
	{ "dso", "Binary", CELL_TEXT, ROLE_KEY, AT(dso), 0, NULL },
	{ "text", "Source", CELL_TEXT, ROLE_LABEL, AT(text), 0, NULL },
	{ "samples", "Samples", CELL_COUNT, ROLE_MEASURE, AT(samples), 0, NULL },
};

static struct amount amount_of(void *context UNUSED, const void *row, size_t series UNUSED)
{
	u64 samples = ((const struct sampled_row *)row)->samples;

	return amount__sampled(samples, samples, false);
}

static void add_table(struct view *view, const struct sampled_row *rows)
{
	size_t count = 0;

	while (rows[count].name)
		count++;
	view__add(view, &(struct section){ .name = "rows",
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(rows, count),
					   .amount = amount_of });
}

static void assert_joins(const struct sampled_row *before, const struct sampled_row *after,
			 const char *expected)
{
	AUTO_VIEW earlier = { 0 };
	AUTO_VIEW later = { 0 };
	AUTO_VIEW joined = { 0 };
	AUTO_STRBUF text = { 0 };

	add_table(&earlier, before);
	add_table(&later, after);
	views__join(&later, &earlier, true, &joined);

	const struct section *table = view__section(&joined, "rows");

	for (size_t i = 0; i < table->row_count; i++)
		strbuf__printf(&text, "%s %" PRIu64 ">%" PRIu64 " %s;",
			       section__cell(table, "name", i).text,
			       section__cell(table, "before", i).number,
			       section__cell(table, "samples", i).number,
			       section__cell(table, "comparison", i).text);
	assert_string_equal(strbuf__text(&text), expected);
}

/* clang-format off */
TEST(changes_come_first_and_noise_is_marked)
{
	assert_joins((row_table){ { "same", "a", NULL, 5000 }, { "fast", "a", NULL, 2000 },
				  { "old", "a", NULL, 300 }, { "rare", "a", NULL, 9 } },
		     (row_table){ { "same", "a", NULL, 5200 }, { "fast", "a", NULL, 500 },
				  { "young", "a", NULL, 100 } },
		     "fast 2000>500 lower;old 300>0 gone;young 0>100 new;same 5000>5200 noise;rare 9>0 gone, noise;");
}

TEST(a_slower_machine_is_noise_but_hides_no_gain)
{
	assert_joins((row_table){ { "a", "x", NULL, 40000 }, { "b", "x", NULL, 30000 },
				  { "c", "x", NULL, 20000 }, { "d", "x", NULL, 10000 } },
		     (row_table){ { "a", "x", NULL, 50000 }, { "b", "x", NULL, 37500 },
				  { "c", "x", NULL, 25000 }, { "d", "x", NULL, 5000 } },
		     "d 10000>5000 lower;a 40000>50000 noise;b 30000>37500 noise;c 20000>25000 noise;");
}

TEST(rows_match_across_a_rebuild)
{
	assert_joins((row_table){ { "f(int)", "old", NULL, 40 }, { "f(long)", "old", NULL, 30 },
				  { "g(Text) [clone .isra.0]", "old", NULL, 20 }, { "mutex at a.c:7", "x", NULL, 10 } },
		     (row_table){ { "f(long)", "new", NULL, 31 }, { "f(int)", "new", NULL, 41 },
				  { "g(Text const&)", "new", NULL, 21 }, { "mutex at a.c:9", "x", NULL, 11 } },
		     "f(int) 40>41 noise;f(long) 30>31 noise;g(Text const&) 20>21 noise;mutex at a.c:9 10>11 noise;");
}

TEST(a_line_is_known_by_its_text)
{
	assert_joins((row_table){ { "a.c:1", "x", "one();", 900 }, { "a.c:2", "x", "two();", 10 } },
		     (row_table){ { "a.c:2", "x", "\tone();", 910 }, { "a.c:3", "x", "two();", 11 } },
		     "a.c:2 900>910 noise;a.c:3 10>11 noise;");
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(changes_come_first_and_noise_is_marked),
		cmocka_unit_test(a_slower_machine_is_noise_but_hides_no_gain),
		cmocka_unit_test(rows_match_across_a_rebuild),
		cmocka_unit_test(a_line_is_known_by_its_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
