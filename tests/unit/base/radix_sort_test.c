// SPDX-License-Identifier: GPL-2.0-only
#include "base/radix_sort.h"

#include "base/alloc.h"
#include "tests/unit/support/unit.h"

struct item {
	u64 position, key;
	u32 payload;
};

static int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return ORDER_BY(COMPARE(a->key, b->key), COMPARE(a->position, b->position));
}

static void assert_sorts_stably(u64 *seed, size_t count, u64 mask)
{
	AUTO_FREE struct item *items = xcalloc(count, sizeof(*items));
	AUTO_FREE struct item *expected = xcalloc(count, sizeof(*items));

	for (size_t i = 0; i < count; i++) {
		u64 key = (u64)seed__draw(seed, UINT32_MAX) << 32 | seed__draw(seed, UINT32_MAX);

		items[i] = expected[i] = (struct item){ i, key & mask, (u32)key };
	}
	qsort(expected, count, sizeof(*items), compare_items);
	RADIX_SORT(items, count, key);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(compare_items(&items[i], &expected[i]), 0);
		assert_int_equal(items[i].payload, expected[i].payload);
	}
}

TEST(it_is_stable_whichever_bits_differ)
{
	static const u64 masks[] = { 0, 3, 0xff80, 0x1f00000001f0, 1ULL << 63 | 1, UINT64_MAX };
	u64 seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
		for (size_t count = 0; count < 2000; count += 1 + count / 4)
			assert_sorts_stably(&seed, count, masks[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_is_stable_whichever_bits_differ),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
