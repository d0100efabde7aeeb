// SPDX-License-Identifier: GPL-2.0-only
#include "base/text_cache.h"

#include "base/digits.h"
#include "tests/unit/support/unit.h"

static void spell(void *calls, const void *key, struct strbuf *out)
{
	++*(size_t *)calls;
	digits__decimal(out, *(const u64 *)key, 3, '0');
}

static void a_text_is_made_once(void **state UNUSED)
{
	GUARD(text_cache__exit) struct text_cache cache = { .budget = 1 << 20 };
	size_t calls = 0;

	for (u64 i = 0; i < 100; i++) {
		u64 key = i % 2 ? 7 : UINT64_MAX;

		assert_string_equal(text_cache__get(&cache, &key, sizeof(key), spell, &calls).bytes,
				    i % 2 ? "007" : "18446744073709551615");
	}
	assert_int_equal(calls, 2);
}

static void memory_is_bounded_and_texts_stay_right(void **state UNUSED)
{
	GUARD(text_cache__exit) struct text_cache cache = { .budget = 1 << 18 };
	size_t calls = 0;

	for (u64 key = 0; key < 200000; key++) {
		struct cached_text text = text_cache__get(&cache, &key, sizeof(key), spell, &calls);

		assert_int_equal(strtoull(text.bytes, NULL, 10), key);
		assert_true(cache.texts.count <= cache.budget / sizeof(key));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_text_is_made_once),
		cmocka_unit_test(memory_is_bounded_and_texts_stay_right),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
