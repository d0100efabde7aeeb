// SPDX-License-Identifier: GPL-2.0-only
#include "data/event_names.h"

#include <linux/hw_breakpoint.h>

#include "tests/unit/support/unit.h"

TEST(names_are_made_from_attributes)
{
	static const struct {
		struct perf_event_attr attr;
		const char *name;
	} cases[] = {
		{ { .exclude_guest = 1 }, "cycles" },
		{ { .exclude_guest = 0 }, "cycles:HG" },
		{ { .exclude_host = 1 }, "cycles:G" },
		{ { .config = 8ULL << 32 | 1, .exclude_guest = 1 }, "instructions" },
		{ { .exclude_kernel = 1, .exclude_hv = 1, .precise_ip = 3 }, "cycles:uppp" },
		{ { .type = PERF_TYPE_SOFTWARE, .config = 2, .exclude_guest = 1 }, "page-faults" },
		{ { .type = PERF_TYPE_HW_CACHE, .config = 0x10102, .precise_ip = 1 },
		  "LLC-store-misses:p" },
		{ { .type = PERF_TYPE_HW_CACHE, .config = 0x7, .precise_ip = 1 },
		  "type-3/config=0x7/:p" },
		{ { .type = PERF_TYPE_RAW, .config = 0x1cd, .exclude_guest = 1 }, "raw 0x1cd" },
		{ { .type = PERF_TYPE_TRACEPOINT, .config = 7 }, "tracepoint-7" },
		{ { .type = PERF_TYPE_BREAKPOINT,
		    .bp_addr = 0x40,
		    .bp_type = HW_BREAKPOINT_RW,
		    .exclude_guest = 1 },
		  "mem:0x40:rw" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_STRBUF name = { 0 };

		event_name__add(&name, &cases[i].attr, NULL);
		assert_string_equal(strbuf__text(&name), cases[i].name);
	}
}

TEST(an_event_of_another_pmu_is_named_after_it)
{
	AUTO_STRBUF name = { 0 };

	event_name__add(&name, &(struct perf_event_attr){ .type = 11, .exclude_guest = 1 },
			"ibs_op");
	assert_string_equal(strbuf__text(&name), "ibs_op/config=0x0/");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_made_from_attributes),
		cmocka_unit_test(an_event_of_another_pmu_is_named_after_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
