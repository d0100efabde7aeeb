// SPDX-License-Identifier: GPL-2.0-only
#include "lock/sleeps/activity.h"

#include "tests/unit/support/unit.h"

/* Only their addresses matter. */
static const struct stack release, asleep, sampled;

static void add(activity_log *log, u64 time, enum thread_state state, const struct stack *stack)
{
	activity_log__add(log, (struct activity_entry){ time, stack, state });
}

static struct hist_count sum(const activity_log *log, u64 from, u64 until, enum thread_state state,
			     const struct stack *stack)
{
	AUTO_HISTS sums = { 0 };

	activity_log__sum(log, from, until, &release, &sums);
	return *hists__at(&sums, (struct hist_key){ stack, .tag = state });
}

TEST(each_state_gets_its_part_of_the_interval)
{
	activity_log log = { 0 };

	add(&log, 100, THREAD_RUNNING, NULL);
	add(&log, 200, THREAD_ASLEEP, &asleep);
	add(&log, 500, THREAD_PREEMPTED, NULL);
	add(&log, 540, THREAD_RUNNING, NULL);
	assert_int_equal(sum(&log, 150, 600, THREAD_RUNNING, &release).period, 50 + 60);
	assert_int_equal(sum(&log, 150, 600, THREAD_ASLEEP, &asleep).period, 300);
	assert_int_equal(sum(&log, 150, 600, THREAD_PREEMPTED, &release).period, 40);
	assert_int_equal(sum(&log, 250, 260, THREAD_ASLEEP, &asleep).period, 10);
	assert_int_equal(sum(&log, 200, 500, THREAD_RUNNING, &release).period, 0);
	vector__exit(&log);
}

TEST(nothing_is_known_before_the_first_entry)
{
	activity_log log = { 0 };
	AUTO_HISTS sums = { 0 };

	activity_log__sum(&log, 0, 100, &release, &sums);
	add(&log, 100, THREAD_RUNNING, NULL);
	activity_log__sum(&log, 0, 100, &release, &sums);
	assert_int_equal(map__count(&sums), 0);
	assert_int_equal(sum(&log, 0, 130, THREAD_RUNNING, &release).period, 30);
	vector__exit(&log);
}

TEST(samples_within_the_interval_are_counted_and_get_no_time)
{
	activity_log log = { 0 };

	for (u64 time = 100; time <= 500; time += 100)
		add(&log, time, THREAD_RUNNING, &sampled);
	assert_int_equal(sum(&log, 150, 450, THREAD_RUNNING, &sampled).samples, 3);
	assert_int_equal(sum(&log, 150, 450, THREAD_RUNNING, &sampled).period, 0);
	assert_int_equal(sum(&log, 150, 450, THREAD_RUNNING, &release).period, 300);
	vector__exit(&log);
}

TEST(an_entry_that_comes_late_does_not_turn_time_back)
{
	activity_log log = { 0 };

	add(&log, 100, THREAD_RUNNING, NULL);
	add(&log, 300, THREAD_PREEMPTED, NULL);
	add(&log, 250, THREAD_ASLEEP, &asleep);
	assert_int_equal(sum(&log, 100, 400, THREAD_RUNNING, &release).period, 200);
	assert_int_equal(sum(&log, 100, 400, THREAD_PREEMPTED, &release).period, 0);
	assert_int_equal(sum(&log, 100, 400, THREAD_ASLEEP, &asleep).period, 100);
	vector__exit(&log);
}

TEST(a_long_log_forgets_only_its_oldest_entries)
{
	const u64 entries = 10000, recent = 400;
	activity_log log = { 0 };

	for (u64 time = 0; time < entries; time++) {
		add(&log, time, time % 2 ? THREAD_ASLEEP : THREAD_RUNNING,
		    time % 2 ? &asleep : NULL);
		if (time >= recent)
			assert_int_equal(
				sum(&log, time - recent, time, THREAD_ASLEEP, &asleep).period,
				recent / 2);
	}
	assert_between(log.count, recent, entries / 4);
	vector__exit(&log);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_state_gets_its_part_of_the_interval),
		cmocka_unit_test(nothing_is_known_before_the_first_entry),
		cmocka_unit_test(samples_within_the_interval_are_counted_and_get_no_time),
		cmocka_unit_test(an_entry_that_comes_late_does_not_turn_time_back),
		cmocka_unit_test(a_long_log_forgets_only_its_oldest_entries),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
