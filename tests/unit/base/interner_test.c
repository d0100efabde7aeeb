// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"

#include "tests/unit/support/unit.h"

TEST(equal_content_keeps_one_pointer_and_a_dense_id)
{
	GUARD(interner__exit) struct interner interner = { 0 };
	const struct interned *model[3000] = { 0 };
	u32 distinct = 0;
	u64 seed = 1;

	for (int step = 0; step < 20000; step++) {
		u32 key = seed__draw(&seed, ARRAY_SIZE(model));

		assert_ptr_equal(interner__find(&interner, &key, sizeof(key)), model[key]);

		const struct interned *kept = interner__add(&interner, &key, sizeof(key));

		if (!model[key]) {
			assert_int_equal(kept->id, distinct++);
			model[key] = kept;
		}
		assert_ptr_equal(kept, model[key]);
		assert_ptr_equal(kept, interner.by_id.items[kept->id]);
		assert_memory_equal(kept->bytes, &key, sizeof(key));
	}
}

TEST(runs_of_zeros_differ_by_length)
{
	GUARD(interner__exit) struct interner interner = { 0 };
	static const u8 zeros[20];

	for (size_t size = 0; size <= sizeof(zeros); size++)
		assert_int_equal(interner__add(&interner, zeros, size)->id, size);
}

TEST(counted_text_becomes_the_same_string)
{
	GUARD(interner__exit) struct interner interner = { 0 };
	const char *text = interner__add(&interner, "mainly", 4)->bytes;

	assert_string_equal(text, "main");
	assert_ptr_equal(interner__string(&interner, "main"), text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_content_keeps_one_pointer_and_a_dense_id),
		cmocka_unit_test(runs_of_zeros_differ_by_length),
		cmocka_unit_test(counted_text_becomes_the_same_string),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
