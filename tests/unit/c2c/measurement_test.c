// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/measurement.h"

#include <math.h>

#include "tests/unit/support/unit.h"

#define MS 1000000ULL

static struct control_run threefold(void)
{
	return (struct control_run){ CONTROL_FINISHED,
				     { 3000 * MS, 1500 * MS, 10, 9000, 0 },
				     { 1000 * MS, 1000 * MS, 300, 3000, 0 } };
}

static void assert_declined(struct control_run control, const char *part)
{
	struct measurement measurement = measurement__of(&control);

	assert_true(isnan(measurement.slowdown));
	assert_non_null(strstr(measurement.decline ?: "", part));
	assert_false(measurement__contradicts(&measurement, 99));
	assert_false(measurement__confirms(&measurement, 99));
}

#define assert_declines(member, value, part)               \
	do {                                               \
		struct control_run control_ = threefold(); \
		control_.member = (value);                 \
		assert_declined(control_, part);           \
	} while (0)

TEST(the_slowdown_is_the_ratio_of_the_cpu_times)
{
	struct control_run control = threefold();
	struct measurement measurement = measurement__of(&control);

	assert_int_equal(lround(100 * measurement.slowdown), 300);
	assert_null(measurement.decline);
	assert_true(measurement__confirms(&measurement, 90));
	assert_false(measurement__confirms(&measurement, 5));
	assert_false(measurement__contradicts(&measurement, 90));
}

TEST(no_slowdown_contradicts_a_large_share_alone)
{
	const struct measurement measurement = { .slowdown = 1.03 };

	assert_true(measurement__contradicts(&measurement, 90));
	assert_false(measurement__contradicts(&measurement, 5));
	assert_false(measurement__confirms(&measurement, 90));
}

TEST(there_is_no_figure_where_it_would_mislead)
{
	assert_declines(outcome, CONTROL_TIMED_OUT, "too long");
	assert_declines(serial.spinning_samples, 1000, "spin");
	assert_declines(parallel.spinning_samples, 3000, "spin");
	assert_declines(serial.context_switches, 100000, "barriers");
	assert_declines(parallel.wall_ns, 2900 * MS, "hardly ran in parallel");
	assert_declines(serial.wall_ns, 1505 * MS, "set time");
	assert_declines(parallel.cpu_ns, 20 * MS, "briefly");
	assert_null(measurement__of(&(struct control_run){ .outcome = CONTROL_NOT_RUN }).decline);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_slowdown_is_the_ratio_of_the_cpu_times),
		cmocka_unit_test(no_slowdown_contradicts_a_large_share_alone),
		cmocka_unit_test(there_is_no_figure_where_it_would_mislead),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
