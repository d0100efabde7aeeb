// SPDX-License-Identifier: GPL-2.0-only
#include "record/mapped_ranges.h"

#include <sys/mman.h>

#include "data/encode.h"
#include "tests/unit/support/unit.h"

#define AUTO_MAPPED_RANGES GUARD(mapped_ranges__exit) struct mapped_ranges

static void note(struct mapped_ranges *mapped, u64 time, u32 type, u16 misc, const void *bytes,
		 size_t size)
{
	AUTO_STRBUF body = { 0 };
	AUTO_STRBUF whole = { 0 };

	strbuf__add(&body, bytes, size);
	encode__text(&body, "name");
	encode__record(&whole, type, misc, &body);

	struct record record = record__at((u8 *)whole.bytes, false);

	mapped_ranges__note(mapped, &record, time);
}

static void map(struct mapped_ranges *mapped, u64 time, u32 pid, u64 start, u64 length,
		u32 protection)
{
	const struct {
		u32 pid, tid;
		u64 start, length, unused[4];
		u32 protection, flags;
	} body = { pid, pid, start, length, .protection = protection };

	note(mapped, time, PERF_RECORD_MMAP2, 0, &body, sizeof(body));
}

static bool has(struct mapped_ranges *mapped, u32 pid, u64 time, u64 address)
{
	return mapped_range_list__has(&mapped_ranges__at(mapped, pid, time)->code, address);
}

TEST(a_child_inherits_code_until_it_execs_whatever_the_order_of_the_records)
{
	const u32 fork[] = { 8, 7, 8, 7, 0, 0 }, comm[] = { 8, 8 };
	AUTO_MAPPED_RANGES mapped = { 0 };

	map(&mapped, 40, 8, 0x5000, 0x1000, PROT_EXEC);
	note(&mapped, 30, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, comm, sizeof(comm));
	note(&mapped, 20, PERF_RECORD_FORK, 0, fork, sizeof(fork));
	map(&mapped, 10, 7, 0x1000, 0x1000, PROT_EXEC);
	map(&mapped, 11, 7, 0x2000, 0x1000, PROT_READ | PROT_WRITE);

	assert_true(has(&mapped, 8, 45, 0x5000));
	assert_false(has(&mapped, 8, 45, 0x1000));
	assert_true(has(&mapped, 8, 25, 0x1fff));
	assert_false(has(&mapped, 8, 25, 0x2000));
	assert_false(has(&mapped, 7, 45, 0x5000));
}

TEST(ranges_agree_with_a_bitmap)
{
	AUTO_MAPPED_RANGES mapped = { 0 };
	bool is_code[600] = { 0 };
	u64 seed = 1;

	for (u64 time = 1; time < 80; time++) {
		u32 start = seed__draw(&seed, 500), length = 1 + seed__draw(&seed, 12);

		map(&mapped, time, 7, start, length, PROT_EXEC);
		memset(is_code + start, true, length);
		for (size_t address = 0; address < ARRAY_SIZE(is_code); address++)
			assert_int_equal(has(&mapped, 7, time, address), is_code[address]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_child_inherits_code_until_it_execs_whatever_the_order_of_the_records),
		cmocka_unit_test(ranges_agree_with_a_bitmap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
