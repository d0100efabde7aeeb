// SPDX-License-Identifier: GPL-2.0-only
#include "data/record_reader.h"

#include <unistd.h>

#include "reading.h"

static struct recording *with_one_event(void)
{
	struct recording *recording = recording__new(.is_pipe = false);

	recording__event(recording, .name = "clock");
	return recording;
}

TEST(records_and_payloads_cross_the_buffer_s_end)
{
	enum {
		ROUNDS = 40,
		LONGEST_PAYLOAD = 300000
	};
	AUTO_RECORDING *recording = with_one_event();
	AUTO_FREE u8 *payload = xcalloc(LONGEST_PAYLOAD, 1);
	AUTO_READING reading;
	u64 seed = 1, time = 0;

	for (int round = 0; round < ROUNDS; round++) {
		u64 size = seed__draw(&seed, round % 2 ? LONGEST_PAYLOAD : 100);

		recording__record(recording, RECORD_AUXTRACE, (struct built_words)WORDS(size, 0));
		recording__bytes(recording, payload, size);
		for (u32 count = seed__draw(&seed, 5000); count; count--)
			recording__sample(recording, .time = time++);
	}

	reading__open(&reading, recording);
	for (u64 expected = 0; expected < time; expected++)
		assert_int_equal(reading__sample(&reading).stamp.time, expected);
	assert_false(reading__find(&reading, PERF_RECORD_SAMPLE));
	assert_int_equal(reading.reader.stop, READER_AT_END);
}

TEST(a_range_bounds_what_is_read)
{
	AUTO_RECORDING *recording = with_one_event();
	AUTO_READING reading;

	for (u64 time = 0; time < 3; time++)
		recording__sample(recording, .time = time);
	reading__open(&reading, recording);

	struct data_part range = reading.data->parts.items[0];
	u64 size = (range.end - range.start) / 3;

	range.start += size;
	range.end -= 1;
	record_reader__seek(&reading.reader, &range);
	assert_int_equal(reading__sample(&reading).stamp.time, 1);
	assert_false(reading__find(&reading, PERF_RECORD_SAMPLE));
	assert_int_equal(reading.reader.stop, READER_CUT_OFF);
	assert_int_equal(reading.reader.filled_offset, range.end);
	assert_int_equal(record_reader__offset(&reading.reader), range.start + size);
}

TEST(a_payload_beyond_the_end_is_a_cut)
{
	AUTO_RECORDING *recording = with_one_event();
	AUTO_READING reading;

	recording__record(recording, RECORD_AUXTRACE, (struct built_words)WORDS(UINT64_MAX - 7));
	reading__open(&reading, recording);
	assert_false(reading__find(&reading, RECORD_AUXTRACE));
	assert_int_equal(reading.reader.stop, READER_CUT_OFF);
}

TEST(a_record_of_no_size_is_damage)
{
	AUTO_RECORDING *recording = with_one_event();
	AUTO_READING reading;

	recording__bytes(recording, &(struct perf_event_header){ .type = PERF_RECORD_SAMPLE }, 8);
	reading__open(&reading, recording);
	assert_false(reading__find(&reading, PERF_RECORD_SAMPLE));
	assert_int_equal(reading.reader.stop, READER_DAMAGED);
}

TEST(a_file_that_shrinks_is_an_error)
{
	AUTO_RECORDING *recording = with_one_event();
	AUTO_READING reading;

	recording__sample(recording, .time = 1);
	reading__open(&reading, recording);
	assert_int_equal(truncate(reading.data->path, 0), 0);
	assert_false(reading__find(&reading, PERF_RECORD_SAMPLE));
	assert_outcome(record_reader__error(&reading.reader, "x"),
		       "x: shrank while it was being read; run the command again");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_and_payloads_cross_the_buffer_s_end),
		cmocka_unit_test(a_range_bounds_what_is_read),
		cmocka_unit_test(a_payload_beyond_the_end_is_a_cut),
		cmocka_unit_test(a_record_of_no_size_is_damage),
		cmocka_unit_test(a_file_that_shrinks_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
