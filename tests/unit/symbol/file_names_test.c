// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/file_names.h"

#include "tests/unit/support/unit.h"

TEST(a_file_goes_by_as_much_of_its_path_as_tells_it_apart)
{
	static const char *const cases[][2] = {
		{ "/src/main.c", "main.c" },
		{ "/src/net/util.c", "net/util.c" },
		{ "/src/a/io/util.c", "a/io/util.c" },
		{ "/src/b/io/util.c", "b/io/util.c" },
		{ "/src/a/../list.h", "list.h" },
		{ "/src//b/io/./../../list.h", "list.h" },
		{ "./mod.rs", "mod.rs" },
		{ "x/mod.rs", "x/mod.rs" },
		{ "../mod.rs", "../mod.rs" },
		{ "/x/mod.rs", "/x/mod.rs" },
	};
	GUARD(file_names__exit) struct file_names names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		file_names__add(&names, cases[i][0]);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(file_names__short(&names, cases[i][0]), cases[i][1]);
}

TEST(paths_agree_if_one_ends_with_the_other)
{
	assert_true(source_paths__agree("/src/a/../b/util.c", "./b/util.c"));
	assert_true(source_paths__agree("../b/util.c", "/src/b/util.c"));
	assert_false(source_paths__agree("/src/a/util.c", "/src/b/util.c"));
	assert_false(source_paths__agree("/src/lib/util.c", "b/util.c"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_goes_by_as_much_of_its_path_as_tells_it_apart),
		cmocka_unit_test(paths_agree_if_one_ends_with_the_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
