// SPDX-License-Identifier: GPL-2.0-only
#include "hists/addresses.h"

#include "tests/unit/support/opened.h"

enum {
	ROUNDS = 20000 /* enough for several chunks */
};

/* Two processes, each on its own CPU, run the same byte of one file at different addresses. */
static void collect(struct address_hists *hists)
{
	AUTO_RECORDING *recording = recording__new();
	u32 clock = recording__event(recording, .name = "cpu-clock");
	u32 faults = recording__event(recording, .name = "page-faults");

	recording__mmap(recording, .pid = 1, .start = 0x1000, .length = 0x1000, .path = "/bin/x");
	recording__mmap(recording, .pid = 2, .start = 0x5000, .length = 0x1000, .path = "/bin/x");
	for (u64 time = 1; time <= ROUNDS; time++) {
		recording__sample(recording, .event = faults, .pid = 1, .time = time, .ip = 0x1010);
		recording__sample(recording, .event = clock, .pid = 1, .time = time, .ip = 0x1010,
				  .period = 3);
		recording__sample(recording, .event = clock, .pid = 2, .cpu = 7, .time = time,
				  .ip = 0x5010, .period = 4);
	}
	OPEN_INPUT(input, recording, 3, NULL);
	assert_succeeds(address_hists__collect(hists, input, false));
}

static void assert_entry(const struct address_entry *entry, u32 event, u64 samples, u64 period)
{
	assert_int_equal(entry->key.offset, 0x10);
	assert_int_equal(entry->key.event, event);
	assert_int_equal(entry->count.samples, samples * ROUNDS);
	assert_int_equal(entry->count.period, period * ROUNDS);
}

TEST(processes_share_a_location)
{
	AUTO_ADDRESS_HISTS hists = { 0 };

	collect(&hists);
	assert_int_equal(hists.entries.count, 2);
	assert_entry(&hists.entries.items[0], 0, 2, 7);
	assert_entry(&hists.entries.items[1], 1, 1, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(processes_share_a_location),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
