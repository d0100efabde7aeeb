// SPDX-License-Identifier: GPL-2.0-only
/* What names and arguments say about a wait. */
#include "runtime/primitives.h"

#include <linux/futex.h>

#include "execution/sites/system_calls.h"
#include "tests/unit/support/unit.h"

TEST(a_word_is_found_after_one_that_only_looks_like_it)
{
	assert_true(function__has_word("buf_block_lock", "lock"));
	assert_true(function__has_word("clock_block_Lock", "lock"));
	assert_true(function__has_word("DBLock", "lock"));
	assert_true(function__has_word("SPINLOCK", "lock"));
	assert_true(function__has_word("syncbarrier", "barrier"));
}

TEST(a_block_and_a_clock_are_no_lock)
{
	assert_false(function__has_word("buf_block_clock", "lock"));
	assert_false(function__has_word("ReadBlock", "lock"));
	assert_false(function__has_word("READ_BLOCK", "lock"));
	assert_false(function__has_word(NULL, "lock"));
}

TEST(futex_wait_is_read_as_a_wait_whatever_its_value)
{
	const u64 arguments[] = { 0x404000, FUTEX_WAKE, UINT32_MAX, 2 | FUTEX_PRIVATE_FLAG };
	struct futex_call call = futex_call__of(futex_interface__named("futex_wait"), arguments);

	assert_int_equal(call.address, arguments[0]);
	assert_int_equal(call.operation, FUTEX_WAIT_PRIVATE);
	assert_int_equal(call.value, arguments[1]);
	assert_int_equal(futex_call__of(futex_interface__named("read"), arguments).address, 0);
}

TEST(the_wait_channel_tells_what_a_page_fault_waits_for)
{
	assert_int_equal(system_call__polled_type(PAGE_FAULT_NAME, "folio_wait_bit_common"),
			 LOCK_DISK);
	assert_int_equal(system_call__polled_type(PAGE_FAULT_NAME, "lock_mm_and_find_vma"),
			 LOCK_ADDRESS_SPACE);
	assert_int_equal(system_call__polled_type(PAGE_FAULT_NAME, "handle_userfault"),
			 LOCK_UNKNOWN);
	assert_int_equal(system_call__polled_type(PAGE_FAULT_NAME, ""), LOCK_UNKNOWN);
}

TEST(a_call_that_maps_memory_may_wait_for_the_disk)
{
	assert_int_equal(system_call__polled_type("mmap", "vm_mmap_pgoff"), LOCK_ADDRESS_SPACE);
	assert_int_equal(system_call__polled_type("mmap", "folio_wait_bit_common"), LOCK_DISK);
	assert_int_equal(system_call__polled_type("mmap", ""), LOCK_UNKNOWN);
	assert_int_equal(system_call__polled_type("munmap", ""), LOCK_ADDRESS_SPACE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_word_is_found_after_one_that_only_looks_like_it),
		cmocka_unit_test(a_block_and_a_clock_are_no_lock),
		cmocka_unit_test(futex_wait_is_read_as_a_wait_whatever_its_value),
		cmocka_unit_test(the_wait_channel_tells_what_a_page_fault_waits_for),
		cmocka_unit_test(a_call_that_maps_memory_may_wait_for_the_disk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
