// SPDX-License-Identifier: GPL-2.0-only
#include "base/digits.h"

#include <math.h>

#include "tests/unit/support/unit.h"

static void assert_fixed_as_printf(double value, int width)
{
	AUTO_FREE char *expected =
		xasprintf("%*.2f|%*.2f%%", width, value, MAX(width - 1, 0), value);
	AUTO_STRBUF text = { 0 };

	digits__fixed(&text, value, (size_t)width);
	strbuf__puts(&text, "|");
	digits__percent(&text, value, (size_t)width);
	assert_string_equal(text.bytes, expected);
}

TEST(fractions_round_as_printf_does_around_every_tie)
{
	for (int halves = 0; halves <= 20000; halves++) {
		double tie = halves / 200.0;

		assert_fixed_as_printf(tie, halves % 9);
		assert_fixed_as_printf(nextafter(tie, 0), 7);
		assert_fixed_as_printf(nextafter(tie, 1000), 0);
	}
}

TEST(odd_fractions_are_as_in_printf)
{
	static const double values[] = { -0.0, -1.005, UINT32_MAX - 0.001, 1e19, INFINITY, NAN };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		assert_fixed_as_printf(values[i], 8);
}

TEST(integers_of_every_length_are_as_in_printf)
{
	for (u64 value = UINT64_MAX, is_last = false; !is_last; value /= 3) {
		AUTO_FREE char *expected =
			xasprintf("%9" PRIu64 "%06" PRIu64 "%16" PRIx64, value, value, value);
		AUTO_STRBUF text = { 0 };

		digits__decimal(&text, value, 9, ' ');
		digits__decimal(&text, value, 6, '0');
		digits__address(&text, value);
		assert_string_equal(text.bytes, expected);
		is_last = !value;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fractions_round_as_printf_does_around_every_tie),
		cmocka_unit_test(odd_fractions_are_as_in_printf),
		cmocka_unit_test(integers_of_every_length_are_as_in_printf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
