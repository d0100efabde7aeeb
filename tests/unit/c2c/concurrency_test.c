// SPDX-License-Identifier: GPL-2.0-only
/* Which samples count as taken beside another thread, when ticks in the kernel give no sample. */
#include "c2c/concurrency.h"

#include "tests/unit/support/opened.h"

enum {
	TICKS = 20000,
	PERIOD_NS = 333333,
};

struct schedule {
	u32 sampled_percent;
	u64 turn_ticks; /* If this is not 0, only one thread runs at a time, for so many ticks. */
	bool is_on_one_cpu;
};

static double parallel_percent(struct schedule schedule)
{
	GUARD(concurrency__exit) struct concurrency concurrency;
	u64 samples = 0, parallel = 0, seed = 1;

	concurrency__init(&concurrency, schedule.sampled_percent / 100.0);
	for (u64 tick = 1; tick <= TICKS; tick++) {
		for (u32 thread = 0; thread < 2; thread++) {
			const struct sighting now = { tick * PERIOD_NS + thread * PERIOD_NS / 3,
						      thread, schedule.is_on_one_cpu ? 0 : thread };

			if ((schedule.turn_ticks && tick / schedule.turn_ticks % 2 != thread) ||
			    seed__draw(&seed, 100) >= schedule.sampled_percent)
				continue;
			samples++;
			parallel += concurrency__add(&concurrency, now, PERIOD_NS);
		}
	}
	return percent_of(parallel, samples);
}

TEST(threads_that_run_at_once_do_so_however_much_of_their_time_is_in_the_kernel)
{
	for (u32 percent = 30; percent <= 100; percent += 10)
		assert_between(parallel_percent((struct schedule){ .sampled_percent = percent }),
			       85, 100);
}

TEST(threads_that_take_turns_or_have_one_cpu_never_run_at_once)
{
	for (u32 percent = 10; percent <= 100; percent += 10) {
		assert_true(parallel_percent((struct schedule){ .sampled_percent = percent,
								.turn_ticks = 10 }) == 0);
		assert_true(parallel_percent((struct schedule){ .sampled_percent = percent,
								.is_on_one_cpu = true }) == 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			threads_that_run_at_once_do_so_however_much_of_their_time_is_in_the_kernel),
		cmocka_unit_test(threads_that_take_turns_or_have_one_cpu_never_run_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
