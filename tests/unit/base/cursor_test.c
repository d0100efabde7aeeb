// SPDX-License-Identifier: GPL-2.0-only
#include "base/cursor.h"

#include "tests/unit/support/unit.h"

static const u8 bytes[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };

static struct cursor cursor_in_order(int order, size_t size)
{
	return cursor__over(bytes, size, order != __BYTE_ORDER__);
}

TEST(reads_both_byte_orders_unaligned)
{
	struct cursor big = cursor_in_order(__ORDER_BIG_ENDIAN__, sizeof(bytes));
	struct cursor little = cursor_in_order(__ORDER_LITTLE_ENDIAN__, sizeof(bytes));

	assert_int_equal(cursor__u8(&big), 0x01);
	assert_int_equal(cursor__u16(&big), 0x0203);
	assert_int_equal(cursor__u32(&big), 0x04050607);
	assert_int_equal(cursor__u64(&big), 0x08090a0b0c0d0e0f);
	assert_int_equal(cursor__u8(&little), 0x01);
	assert_int_equal(cursor__u16(&little), 0x0302);
	assert_int_equal(cursor__u32(&little), 0x07060504);
	assert_int_equal(cursor__u64(&little), 0x0f0e0d0c0b0a0908);
	assert_false(big.overrun || little.overrun);
}

TEST(an_overrun_yields_zeros_and_stays)
{
	for (size_t size = 0; size < sizeof(u64); size++) {
		struct cursor cursor = cursor__over(bytes, size, false);

		assert_int_equal(cursor__u64(&cursor), 0);
		assert_int_equal(cursor__u8(&cursor), 0);
		cursor__bytes(&cursor, 0);
		assert_true(cursor.overrun);
	}
}

TEST(an_array_whose_size_wraps_is_an_overrun)
{
	struct cursor cursor = cursor__over(bytes, sizeof(bytes), false);

	assert_ptr_equal(cursor__array(&cursor, 3, 2), bytes);
	assert_null(cursor__array(&cursor, 1ULL << 61, 8));
	assert_true(cursor.overrun);
}

TEST(a_slice_keeps_the_order_and_its_own_bounds)
{
	struct cursor outer = cursor_in_order(__ORDER_BIG_ENDIAN__, sizeof(bytes));
	struct cursor inner = cursor__slice(&outer, 3);

	assert_int_equal(cursor__u16(&inner), 0x0102);
	assert_int_equal(cursor__u16(&inner), 0);
	assert_true(inner.overrun);
	assert_int_equal(cursor__u8(&outer), 4);
	assert_false(outer.overrun);
	assert_true(cursor__slice(&outer, sizeof(bytes)).overrun);
}

TEST(a_string_needs_its_nul)
{
	struct cursor cursor = cursor__over("ab\0cd", 5, false);

	assert_string_equal(cursor__string(&cursor), "ab");
	assert_null(cursor__string(&cursor));
	assert_true(cursor.overrun);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_both_byte_orders_unaligned),
		cmocka_unit_test(an_overrun_yields_zeros_and_stays),
		cmocka_unit_test(an_array_whose_size_wraps_is_an_overrun),
		cmocka_unit_test(a_slice_keeps_the_order_and_its_own_bounds),
		cmocka_unit_test(a_string_needs_its_nul),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
