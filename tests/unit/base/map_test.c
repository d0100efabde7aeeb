// SPDX-License-Identifier: GPL-2.0-only
#include "base/map.h"

#include "tests/unit/support/unit.h"

DEFINE_MAP(numbers, u64, u64);

enum {
	MOST_KEYS = 1000,
	STEPS = 20000,
};

/* The model is an array, in which 0 means absent. */
static void assert_matches(const struct numbers *map, const u64 *model, u32 keys)
{
	size_t present = 0;

	for (u32 key = 0; key < keys; key++) {
		const u64 *value = numbers__find(map, key);

		assert_int_equal(value != NULL, model[key] != 0);
		assert_int_equal(value ? *value : 0, model[key]);
		present += value != NULL;
	}
	assert_int_equal(map__count(map), present);
	map__for_each(entry, map)
		assert_int_equal(entry->value, model[entry->key]);
}

static void run_against_model(u64 seed, u32 keys)
{
	GUARD(numbers__exit) struct numbers map = { 0 };
	u64 model[MOST_KEYS] = { 0 };

	for (u32 step = 1; step <= STEPS; step++) {
		u32 key = seed__draw(&seed, keys);

		/* Removals grow likelier, so that the map fills and then drains. */
		if (seed__draw(&seed, STEPS) < step) {
			assert_int_equal(numbers__remove(&map, key), model[key] != 0);
			model[key] = 0;
		} else {
			*numbers__at(&map, key) += step;
			model[key] += step;
		}
		if (step % keys == 0)
			assert_matches(&map, model, keys);
	}
}

TEST(agrees_with_an_array_under_random_changes)
{
	static const u32 key_counts[] = { 1, 7, 15, 60, 255, MOST_KEYS };

	for (size_t i = 0; i < ARRAY_SIZE(key_counts); i++)
		run_against_model(i, key_counts[i]);
}

TEST(an_empty_map_has_nothing)
{
	struct numbers map = { 0 };

	assert_null(numbers__find(&map, 0));
	assert_false(numbers__remove(&map, 0));
}

TEST(positions_follow_arrival_and_the_last_fills_a_gap)
{
	GUARD(numbers__exit) struct numbers map = { 0 };

	assert_int_equal(numbers__index(&map, 30), 0);
	assert_int_equal(numbers__index(&map, UINT64_MAX), 1);
	assert_int_equal(numbers__index(&map, 10), 2);
	assert_int_equal(numbers__index(&map, UINT64_MAX), 1);
	assert_true(numbers__remove(&map, 30));
	assert_int_equal(numbers__index(&map, 10), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_an_array_under_random_changes),
		cmocka_unit_test(an_empty_map_has_nothing),
		cmocka_unit_test(positions_follow_arrival_and_the_last_fills_a_gap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
