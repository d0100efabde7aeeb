// SPDX-License-Identifier: GPL-2.0-only
#include "base/arena.h"

#include "tests/unit/support/unit.h"

TEST(pieces_are_zeroed_aligned_and_apart)
{
	GUARD(arena__exit) struct arena arena = { 0 };
	struct {
		u8 *bytes;
		size_t size;
	} pieces[255];
	u64 seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		size_t size = i == 100 ? 2 << 20 : seed__draw(&seed, 700);
		u8 *bytes = arena__new(&arena, u8, size);

		assert_int_equal((uintptr_t)bytes % sizeof(u64), 0);
		for (size_t at = 0; at < size; at++)
			assert_int_equal(bytes[at], 0);
		pieces[i].bytes = memset(bytes, (int)i + 1, size);
		pieces[i].size = size;
	}
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		for (size_t at = 0; at < pieces[i].size; at++)
			assert_int_equal(pieces[i].bytes[at], i + 1);
	}
}

TEST(copies_end_with_a_nul)
{
	GUARD(arena__exit) struct arena arena = { 0 };
	const char *counted = arena__copy(&arena, "12345678tail", 8);

	assert_string_equal(arena__printf(&arena, "%s:%d", "a.c", 7), "a.c:7");
	assert_string_equal(arena__copy(&arena, NULL, 0), "");
	assert_string_equal(counted, "12345678");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pieces_are_zeroed_aligned_and_apart),
		cmocka_unit_test(copies_end_with_a_nul),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
