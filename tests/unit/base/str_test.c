// SPDX-License-Identifier: GPL-2.0-only
#include "base/str.h"

#include "base/ranges.h"
#include "base/strbuf.h"
#include "tests/unit/support/unit.h"

TEST(pieces_include_the_empty_ones)
{
	AUTO_STRBUF seen = { 0 };

	str__for_each_piece(piece, "a,,b c,", ",")
		strbuf__printf(&seen, "[%s]", piece);
	assert_string_equal(seen.bytes, "[a][][b c][]");
}

TEST(a_listed_name_is_whole_and_may_have_commas)
{
	const char *list = "main,pair<a,b>::swap,idle";

	assert_true(str__is_listed(list, "main"));
	assert_true(str__is_listed(list, "pair<a,b>::swap"));
	assert_true(str__is_listed(list, "idle"));
	assert_false(str__is_listed(list, "mai"));
	assert_false(str__is_listed(list, "dle"));
	assert_false(str__is_listed(list, ""));
}

TEST(a_prefix_gives_what_follows_it)
{
	assert_string_equal(str__after("dwarf,64", "dwarf,"), "64");
	assert_string_equal(str__after("dwarf,", "dwarf,"), "");
	assert_null(str__after("dwarf", "dwarf,"));
	assert_int_equal(str__number_after("Pid:\t7\nPPid:\t12\n", "\nPPid:"), 12);
	assert_int_equal(str__number_after("Pid:\t7\n", "\nPPid:"), 0);
}

TEST(ranges_hold_their_ends_and_nothing_between_them)
{
	AUTO_FREE range_list ranges = { 0 };

	assert_true(range_list__parse(&ranges, "2-4,8"));
	for (u64 number = 0; number < 10; number++)
		assert_int_equal(range_list__has(&ranges, number),
				 (number >= 2 && number <= 4) || number == 8);
}

TEST(a_malformed_list_of_ranges_is_refused)
{
	static const char *const texts[] = { "",      "1,", "-1", "1-",	 "3-2",
					     "1-2-3", "1 ", "+1", "0x1", "4294967295" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		AUTO_FREE range_list ranges = { 0 };

		assert_false(range_list__parse(&ranges, texts[i]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pieces_include_the_empty_ones),
		cmocka_unit_test(a_listed_name_is_whole_and_may_have_commas),
		cmocka_unit_test(a_prefix_gives_what_follows_it),
		cmocka_unit_test(ranges_hold_their_ends_and_nothing_between_them),
		cmocka_unit_test(a_malformed_list_of_ranges_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
