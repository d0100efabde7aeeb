// SPDX-License-Identifier: GPL-2.0-only
#include "base/disjoint_sets.h"

#include "tests/unit/support/unit.h"

enum {
	MEMBERS = 200
};

TEST(a_number_that_was_never_joined_is_its_own_set)
{
	disjoint_sets sets = { 0 };

	assert_int_equal(disjoint_sets__find(&sets, 1000), 1000);
	disjoint_sets__join(&sets, 5000, 7);
	disjoint_sets__join(&sets, 9, 9);
	assert_int_equal(disjoint_sets__find(&sets, 5000), 7);
	for (u32 i = 0; i < 5000; i++)
		assert_int_equal(disjoint_sets__find(&sets, i), i);
	vector__exit(&sets);
}

TEST(a_long_chain_leads_to_its_least_member)
{
	disjoint_sets sets = { 0 };

	for (u32 i = MEMBERS; i > 1; i--)
		disjoint_sets__join(&sets, i, i - 1);
	for (u32 i = MEMBERS; i; i--)
		assert_int_equal(disjoint_sets__find(&sets, i), 1);
	assert_int_equal(disjoint_sets__find(&sets, 0), 0);
	vector__exit(&sets);
}

TEST(random_joins_agree_with_relabelling_every_member)
{
	disjoint_sets sets = { 0 };
	u32 least[MEMBERS];
	u64 seed = 1;

	for (u32 i = 0; i < MEMBERS; i++)
		least[i] = i;
	for (int round = 0; round < MEMBERS; round++) {
		u32 one = seed__draw(&seed, MEMBERS), other = seed__draw(&seed, MEMBERS);
		u32 kept = MIN(least[one], least[other]), gone = MAX(least[one], least[other]);

		disjoint_sets__join(&sets, one, other);
		for (u32 i = 0; i < MEMBERS; i++)
			least[i] = least[i] == gone ? kept : least[i];

		/* A search shortens the paths, so they get some rounds to grow. */
		for (u32 i = 0; round % 20 == 19 && i < MEMBERS; i++)
			assert_int_equal(disjoint_sets__find(&sets, i), least[i]);
	}
	vector__exit(&sets);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_number_that_was_never_joined_is_its_own_set),
		cmocka_unit_test(a_long_chain_leads_to_its_least_member),
		cmocka_unit_test(random_joins_agree_with_relabelling_every_member),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
