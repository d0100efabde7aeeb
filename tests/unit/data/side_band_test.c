// SPDX-License-Identifier: GPL-2.0-only
#include "data/side_band.h"

#include <sys/mman.h>

#include "reading.h"

static struct mmap_record next_mmap(struct reading *reading, u32 type)
{
	struct mmap_record mmap;

	assert_true(reading__find(reading, type));
	assert_true(mmap_record__decode(&mmap, &reading->record));
	return mmap;
}

TEST(mappings_are_decoded_in_all_three_layouts)
{
	AUTO_RECORDING *recording = recording__new(.swapped = true);
	AUTO_READING reading;

	recording__event(recording, .lacks_stamps = true);
	recording__mmap(recording, .pid = 1, .tid = 2, .start = 3, .length = 4, .page_offset = 5,
			.major = 6, .minor = 7, .inode = 8, .path = "/a");
	recording__mmap(recording, .build_id = { "\xab\xcd", 2 }, .flags = MAP_SHARED,
			.path = "/b");
	recording__mmap(recording, .is_old = true, .path = "/code");
	recording__mmap(recording, .is_old = true, .protection = PROT_READ, .path = "/data");
	reading__open(&reading, recording);

	struct mmap_record mmap = next_mmap(&reading, PERF_RECORD_MMAP2);
	const u64 in_order[] = { mmap.pid,	   mmap.tid,   mmap.start, mmap.length,
				 mmap.page_offset, mmap.major, mmap.minor, mmap.inode };

	for (size_t i = 0; i < ARRAY_SIZE(in_order); i++)
		assert_int_equal(in_order[i], i + 1);
	assert_string_equal(mmap.path, "/a");

	mmap = next_mmap(&reading, PERF_RECORD_MMAP2);
	assert_string_equal(build_id__text(&mmap.build_id).hex, "abcd");
	assert_int_equal(mmap.flags, MAP_SHARED);
	assert_int_equal(next_mmap(&reading, PERF_RECORD_MMAP).protection, PROT_EXEC);
	assert_int_equal(next_mmap(&reading, PERF_RECORD_MMAP).protection, 0);

	reading.record.size -= strlen("/data");
	assert_false(mmap_record__decode(&mmap, &reading.record));
}

TEST(tasks_and_losses_are_decoded)
{
	AUTO_RECORDING *recording = recording__new(.swapped = true);
	AUTO_READING reading;
	struct comm_record comm;
	struct task_record task;
	struct lost_record lost;

	recording__event(recording, .name = "clock");
	recording__comm(recording, .pid = 1, .tid = 2, .name = "sh", .is_exec = true);
	recording__fork(recording, .pid = 1, .parent_pid = 2, .tid = 3, .parent_tid = 4, .time = 5);
	recording__lost(recording, .count = 6);
	recording__lost(recording, .count = 7, .is_samples = true);
	reading__open(&reading, recording);

	assert_true(reading__find(&reading, PERF_RECORD_COMM));
	assert_true(comm_record__decode(&comm, &reading.record));
	assert_true(comm.pid == 1 && comm.tid == 2 && comm.is_exec);
	assert_string_equal(comm.name, "sh");

	assert_true(reading__find(&reading, PERF_RECORD_FORK));
	assert_true(task_record__decode(&task, &reading.record));
	assert_memory_equal(&task, (&(struct task_record){ 1, 2, 3, 4, 5 }), sizeof(task));

	assert_true(reading__find(&reading, PERF_RECORD_LOST));
	assert_true(lost_record__decode(&lost, &reading.record));
	assert_true(lost.id == EVENT_ID(0) && lost.count == 6);

	assert_true(reading__find(&reading, PERF_RECORD_LOST_SAMPLES));
	assert_true(lost_record__decode(&lost, &reading.record));
	assert_true(lost.id == 0 && lost.count == 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mappings_are_decoded_in_all_three_layouts),
		cmocka_unit_test(tasks_and_losses_are_decoded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
