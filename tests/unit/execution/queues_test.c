// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/queues.h"

#include "tests/unit/support/unit.h"

enum {
	ACTORS = 8,
	STEPS = 20000,
};

static const struct lock_id lock = { 0x1000, 1 };

static void put(struct lock_queues *queues, u32 actor, u64 time)
{
	lock_queues__put(
		queues,
		&(struct open_wait){ { { lock, .type = LOCK_USER_MUTEX }, time, .until = time },
				     .actor = actor },
		time);
}

/* Some releases and wake-ups are told late, as when a wake-up overtakes its sleep. */
TEST(the_charges_of_a_wait_add_up_to_its_length_in_any_order_of_events)
{
	struct execution execution = { 0 };
	GUARD(lock_queues__exit) struct lock_queues queues = { .execution = &execution };
	u64 seed = 1, time = 1000, ended = 0;

	for (size_t i = 0; i < STEPS; i++) {
		u32 actor = seed__draw(&seed, ACTORS);
		struct open_wait *open = lock_queues__find(&queues, lock, actor), taken;
		u64 told = (time += seed__draw(&seed, 20)) -
			   (seed__draw(&seed, 4) ? 0 : seed__draw(&seed, 200));
		u64 ns = 0;

		lock_queues__release(&queues, lock, actor, (struct holder){ .task = actor + 1 },
				     told);
		if (!open) {
			put(&queues, actor, time);
			continue;
		}
		if (seed__draw(&seed, 2))
			lock_queues__wake(&queues, open, MAX(told, open->wait.since));
		assert_true(lock_queues__take(&queues, lock, actor, time, &taken));
		lock_queues__hand_over(&queues, lock, actor, time);
		vector__for_each(charge, &taken.wait.charges)
			ns += charge->ns;
		assert_int_equal(taken.wait.until, time);
		assert_int_equal(ns, time - taken.wait.since);
		vector__exit(&taken.wait.charges);
		ended++;
	}
	assert_between(ended, STEPS / 2 - ACTORS, STEPS / 2);
}

TEST(a_wait_that_goes_on_is_not_charged_twice_for_a_release_that_is_told_late)
{
	struct execution execution = { 0 };
	GUARD(lock_queues__exit) struct lock_queues queues = { .execution = &execution };
	const struct holder holder = { .task = 1 };
	struct open_wait taken;

	put(&queues, 0, 100);
	lock_queues__release(&queues, lock, 1, holder, 200);
	assert_true(lock_queues__take(&queues, lock, 0, 300, &taken));
	lock_queues__put(&queues, &taken, 400);
	lock_queues__release(&queues, lock, 1, holder, 350);
	lock_queues__release(&queues, lock, 1, holder, 500);
	assert_true(lock_queues__take(&queues, lock, 0, 500, &taken));
	vector__exit(&taken.wait.charges);
	assert_int_equal(taken.wait.until, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_charges_of_a_wait_add_up_to_its_length_in_any_order_of_events),
		cmocka_unit_test(
			a_wait_that_goes_on_is_not_charged_twice_for_a_release_that_is_told_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
