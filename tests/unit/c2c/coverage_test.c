// SPDX-License-Identifier: GPL-2.0-only
/* What c2c concludes from synthetic samples that show no sharing. */
#include <sys/mman.h>

#include "c2c/analysis.h"
#include "c2c/isolation.h"
#include "tests/unit/support/opened.h"

#define L1_LOAD (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1))
#define L1_STORE (PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1))

static void assert_doubt(const char *cpuid, u64 source, u64 address, u32 samples,
			 const char *expected, double coverage)
{
	AUTO_RECORDING *recording = recording__new(.swapped = false);

	recording__event(recording, .attr.sample_type =
					    USUAL_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
	recording__string(recording, FEATURE_CPUID, cpuid);
	for (u32 i = 0; i < samples; i++)
		recording__sample(recording, .pid = 7, .time = 1 + i, .addr = address,
				  .data_source = source);

	OPEN_INPUT(input, recording, 1, NULL);
	AUTO_C2C_ANALYSIS analysis = { 0 };

	assert_succeeds(c2c_analysis__run(&analysis, input, &(struct c2c_options){ 0 }));
	assert_string_equal(findings__doubt(&analysis.findings) ?: "", expected);
	assert_true(coverage__percent(&analysis.evidence.coverage) == coverage);
}

TEST(lost_samples_were_not_examined)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .attr.sample_type =
					    USUAL_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
	for (u32 i = 0; i < 1000; i++)
		recording__sample(recording, .pid = 7, .time = 1 + i, .addr = 0x1000,
				  .data_source = L1_LOAD);
	recording__lost(recording, .time = 2000, .count = 3000);

	OPEN_INPUT(input, recording, 1, NULL);
	AUTO_C2C_ANALYSIS analysis = { 0 };

	assert_succeeds(c2c_analysis__run(&analysis, input, &(struct c2c_options){ 0 }));
	assert_non_null(findings__doubt(&analysis.findings));
	assert_true(coverage__percent(&analysis.evidence.coverage) == 25);
}

TEST(only_samples_that_could_show_sharing_give_the_all_clear)
{
	const char *zen3 = "AuthenticAMD,25,33,0", *zen4 = "AuthenticAMD,25,97,2";
	const char *unseen = "most of the program could not be examined";

	assert_doubt(zen4, L1_LOAD, 0x1000, 1000, "", 100);
	assert_doubt(zen3, L1_LOAD, 0x1000, 1000, unseen, 0);
	assert_doubt(zen4, L1_STORE, 0x1000, 1000, unseen, 0);
	assert_doubt(zen4, L1_LOAD, 0, 1000, unseen, 0);
	assert_doubt(zen4, L1_LOAD, 0x1000, 20, "there are too few samples", 100);
}

static bool doubts(enum sample_fate fate, u64 percent, u64 parallel_percent)
{
	struct coverage coverage = { 0 };

	coverage__add(&coverage, SAMPLE_EXAMINED, 100 - percent, 100 - percent);
	coverage__add(&coverage, fate, percent, parallel_percent);
	return coverage__doubt(&coverage);
}

TEST(a_third_of_the_time_unexamined_is_a_doubt_if_threads_ran_side_by_side_in_it)
{
	for (enum sample_fate fate = SAMPLE_EXAMINED + 1; fate < SAMPLE_FATES; fate++) {
		assert_true(doubts(fate, 30, 30));
		assert_false(doubts(fate, 30, 2));
		assert_false(doubts(fate, 5, 5));
		assert_true(doubts(fate, 60, 0));
	}
	assert_true(doubts(SAMPLE_WITHOUT_ADDRESS, 15, 15));
	assert_false(doubts(SAMPLE_IN_KERNEL, 15, 15));
}

static void map_shared(struct recording *recording, u32 pid, u64 inode, u32 protection)
{
	recording__mmap(recording, .pid = pid, .time = 2, .start = 0x1000, .length = 0x1000,
			.path = "/file", .inode = inode, .protection = protection,
			.flags = MAP_SHARED);
}

TEST(only_one_thread_without_written_shared_memory_is_isolated)
{
	enum {
		ALONE = 1,
		READS_CONSTANTS,
		THREADED,
		WRITES,
		READS_WRITTEN,
		FORKED,
		THREAD
	};
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .attr.mmap_data = 1);
	for (u32 pid = ALONE; pid < FORKED; pid++)
		recording__comm(recording, .pid = pid, .time = 1, .name = "program");
	map_shared(recording, READS_CONSTANTS, 10, PROT_READ);
	map_shared(recording, WRITES, 11, PROT_READ | PROT_WRITE);
	map_shared(recording, READS_WRITTEN, 11, PROT_READ);
	recording__fork(recording, .pid = FORKED, .parent_pid = WRITES, .time = 3);
	recording__fork(recording, .pid = THREADED, .tid = THREAD, .parent_pid = THREADED,
			.time = 3);

	OPEN_SESSION(session, recording, 1);
	AUTO_FREE bool *is_isolated = isolated_tasks__find(session);

	for (u32 tid = ALONE; tid <= THREAD; tid++)
		assert_int_equal(is_isolated[machine__task_at(session->machine, tid, 4)->id],
				 tid < THREADED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lost_samples_were_not_examined),
		cmocka_unit_test(only_samples_that_could_show_sharing_give_the_all_clear),
		cmocka_unit_test(
			a_third_of_the_time_unexamined_is_a_doubt_if_threads_ran_side_by_side_in_it),
		cmocka_unit_test(only_one_thread_without_written_shared_memory_is_isolated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
