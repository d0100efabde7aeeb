// SPDX-License-Identifier: GPL-2.0-only
/* What c2c concludes from synthetic samples that show no sharing. */
#include "c2c/analysis.h"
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lost_samples_were_not_examined),
		cmocka_unit_test(only_samples_that_could_show_sharing_give_the_all_clear),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
