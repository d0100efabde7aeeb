// SPDX-License-Identifier: GPL-2.0-only
#include "base/long_names.h"

#include "base/text.h"
#include "tests/unit/support/unit.h"

static void assert_shortens(const char *name, size_t width, const char *expected)
{
	AUTO_STRBUF out = { 0 };

	name__add_shortened(&out, name, width);
	assert_string_equal(strbuf__text(&out), expected);
}

TEST(the_least_telling_parts_go_first)
{
	const char *name = "Json::OurReader::readArray(Json::OurReader::Token&)";

	assert_shortens(name, 0, name);
	assert_shortens(name, 51, name);
	assert_shortens(name, 50, "Json::OurReader::readArray(Token&)");
	assert_shortens(name, 33, "OurReader::readArray(Token&)");
	assert_shortens(name, 25, "OurReader::readArray(...)");
	assert_shortens(name, 20, "OurReader::readArray");
	assert_shortens(name, 12, "readArray");
	assert_shortens(name, 8, "r...rray");
}

TEST(instances_of_a_template_stay_apart)
{
	assert_shortens("std::vector<app::Row, std::allocator<app::Row> >::clear()", 45,
			"std::vector<Row, allocator<Row> >::clear()");
	assert_shortens("[.] std::ostream::operator<<(std::vector<int> const&) const", 24,
			"[.] ostream::operator<<");
}

TEST(a_closure_keeps_its_function_and_a_trait_its_type)
{
	assert_shortens("app::index::Builder::merge::{{closure}}", 20, "merge::{{closure}}");
	assert_shortens("<app::model::Row as core::cmp::PartialOrd>::partial_cmp", 40,
			"<Row as PartialOrd>::partial_cmp");
}

TEST(a_lock_keeps_both_halves_of_its_name)
{
	assert_shortens("db::Queue::await in db::Store::write", 20, "await in write");
}

TEST(any_name_fits_any_width)
{
	static const char *const pieces[] = { "::", "<", ">", "(",	  ")",	 "ab",
					      " ",  "é", "{", "operator", "[.] " };
	u64 seed = 1;

	for (int round = 0; round < 5000; round++) {
		AUTO_STRBUF name = { 0 };
		AUTO_STRBUF out = { 0 };
		size_t width = 1 + seed__draw(&seed, 30);

		for (u32 left = seed__draw(&seed, 30); left; left--)
			strbuf__puts(&name, pieces[seed__draw(&seed, ARRAY_SIZE(pieces))]);
		name__add_shortened(&out, strbuf__text(&name), width);
		assert_between(text__width(strbuf__text(&out)), 0, width);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_least_telling_parts_go_first),
		cmocka_unit_test(instances_of_a_template_stay_apart),
		cmocka_unit_test(a_closure_keeps_its_function_and_a_trait_its_type),
		cmocka_unit_test(a_lock_keeps_both_halves_of_its_name),
		cmocka_unit_test(any_name_fits_any_width),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
