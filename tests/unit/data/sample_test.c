// SPDX-License-Identifier: GPL-2.0-only
#include "data/sample.h"

#include "reading.h"

#define EVERY_FIELD (((PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1) & ~PERF_SAMPLE_WEIGHT)

static struct recording *with_every_field(bool swapped)
{
	struct recording *recording = recording__new(.swapped = swapped);

	/* A mispredicted branch of 5 cycles, as each kind of compiler lays that out. */
	u64 branch_flags = swapped ? 1ULL << 63 | 5ULL << 44 : 1 | 5 << 4;

	recording__event(recording, .attr = { .sample_type = EVERY_FIELD,
					      .read_format = PERF_FORMAT_ID,
					      .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX |
								    BRANCH_HAS_COUNTERS,
					      .sample_regs_user = 0x11,
					      .sample_regs_intr = 0x4,
					      .sample_stack_user = 64 });
	recording__sample(recording, .ip = 1, .pid = 2, .tid = 3, .time = 4, .addr = 5,
			  .stream_id = 6, .cpu = 7, .period = 8, .counters = WORDS(9),
			  .callchain = WORDS(10, 11), .raw = { "raw!", 4 },
			  .branches = WORDS(12, 13, branch_flags), .user_registers = WORDS(14, 15),
			  .simd_registers = WORDS(98, 99), .user_stack = { "stack", 5 },
			  .weight = 0x0012001100000010, .data_source = 19, .transaction = 20,
			  .interrupt_registers = WORDS(21), .physical_address = 22, .cgroup = 23,
			  .data_page_size = 24, .code_page_size = 25, .aux = { "aux", 3 });
	return recording;
}

static u64 register_of(const struct sample_registers *registers, unsigned int number)
{
	u64 value;

	return sample_registers__get(registers, number, &value) ? value : 0;
}

TEST(every_field_is_decoded_in_both_byte_orders)
{
	for (int swapped = 0; swapped < 2; swapped++) {
		AUTO_RECORDING *recording = with_every_field(swapped);
		AUTO_READING reading;

		reading__open(&reading, recording);

		struct sample sample = reading__sample(&reading);
		const u64 in_order[] = {
			sample.ip,
			sample.stamp.pid,
			sample.stamp.tid,
			sample.stamp.time,
			sample.addr,
			sample.stream_id,
			sample.stamp.cpu,
			sample.period,
			*sample.counters.first_value,
			sample.callchain.words[0],
			sample.callchain.words[1],
			sample.branches.words[0],
			sample.branches.words[1],
			register_of(&sample.user_registers, 0),
			register_of(&sample.user_registers, 4),
			sample.weight,
			sample.instruction_latency,
			sample.third_weight,
			sample.data_source,
			sample.transaction,
			register_of(&sample.interrupt_registers, 2),
			sample.physical_address,
			sample.cgroup,
			sample.data_page_size,
			sample.code_page_size,
		};

		for (size_t i = 0; i < ARRAY_SIZE(in_order); i++)
			assert_int_equal(in_order[i], i + 1);
		assert_int_equal(sample.stamp.id, EVENT_ID(0));
		assert_int_equal(sample.callchain.count, 2);
		assert_int_equal(sample.branches.words[2], 1 | 5 << 4);
		assert_int_equal(register_of(&sample.user_registers, 1), 0);
		assert_memory_equal(sample.raw.at, "raw!", 4);
		assert_int_equal(cursor__left(&sample.user_stack), 5);
		assert_memory_equal(sample.user_stack.at, "stack", 5);
	}
}

TEST(a_sample_that_is_short_by_any_amount_is_refused)
{
	AUTO_RECORDING *recording = with_every_field(false);
	AUTO_READING reading;
	struct sample sample;

	reading__open(&reading, recording);
	assert_true(reading__find(&reading, PERF_RECORD_SAMPLE));
	for (struct record cut = reading.record; --cut.size >= sizeof(struct perf_event_header);) {
		/* An allocation of its own lets the sanitizer see a read past its end. */
		AUTO_FREE u8 *bytes = memcpy(xmalloc(cut.size), reading.record.bytes, cut.size);

		cut.bytes = bytes;
		assert_false(sample__decode(&sample, &reading.data->evlist, &cut));
	}
}

TEST(absent_fields_have_defaults)
{
	for (u64 is_frequency = 0; is_frequency < 2; is_frequency++) {
		AUTO_RECORDING *recording = recording__new(.is_pipe = false);
		AUTO_READING reading;

		recording__event(recording, .attr = { .sample_type = PERF_SAMPLE_TIME,
						      .sample_period = 4000,
						      .freq = is_frequency });
		recording__sample(recording, .time = 9);
		reading__open(&reading, recording);

		struct sample sample = reading__sample(&reading);

		assert_int_equal(sample.period, is_frequency ? 1 : 4000);
		assert_int_equal(sample.stamp.tid, ID_UNKNOWN);
		assert_int_equal(sample.stamp.cpu, ID_UNKNOWN);
		assert_int_equal(sample.ip | sample.addr | sample.callchain.count, 0);
		assert_int_equal(cursor__left(&sample.raw), 0);
	}
}

TEST(counters_are_found_in_every_read_format)
{
	for (u64 format = 0; format < 2 * READ_FORMAT_LOST; format++) {
		AUTO_RECORDING *recording = recording__new(.swapped = format & 1);
		AUTO_READING reading;
		const u64 values[] = { 70, 71 };
		size_t count = format & PERF_FORMAT_GROUP ? 2 : 1;

		recording__event(recording, .attr.read_format = format,
				 .attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_DATA_SRC);
		recording__sample(recording, .counters = { values, count }, .data_source = 5);
		reading__open(&reading, recording);

		struct sample sample = reading__sample(&reading);

		assert_int_equal(sample.data_source, 5);
		assert_int_equal(sample.counters.count, count);
		for (size_t i = 0; i < count; i++) {
			const unaligned_u64 *value =
				sample.counters.first_value + i * sample.counters.stride;

			assert_int_equal(*value, values[i]);
			assert_int_equal(value[sample.counters.id_after],
					 format & PERF_FORMAT_ID ? EVENT_ID(i) : values[i]);
		}
	}
}

TEST(a_sample_of_no_event_is_refused)
{
	AUTO_RECORDING *recording = recording__new(.is_pipe = false);
	AUTO_READING reading;
	struct sample sample;

	for (int i = 0; i < 2; i++)
		recording__event(recording, .attr.sample_type = PERF_SAMPLE_IDENTIFIER);
	recording__record(recording, PERF_RECORD_SAMPLE, (struct built_words)WORDS(EVENT_ID(2)));
	reading__open(&reading, recording);
	assert_true(reading__find(&reading, PERF_RECORD_SAMPLE));
	assert_false(sample__decode(&sample, &reading.data->evlist, &reading.record));
}

TEST(other_records_end_with_a_stamp)
{
	const u64 older = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	for (int form = 0; form < 3; form++) {
		AUTO_RECORDING *recording = recording__new(.swapped = form == 1);
		AUTO_READING reading;
		bool lacks_stamps = form == 2;

		for (int i = 0; i < 2; i++)
			recording__event(recording, .attr.sample_type = form ? older : USUAL_FIELDS,
					 .lacks_stamps = lacks_stamps);
		recording__lost(recording, .event = 1, .cpu = 3, .time = 8, .count = 1);
		reading__open(&reading, recording);
		assert_true(reading__find(&reading, PERF_RECORD_LOST));

		struct stamp stamp = stamp__of_record(&reading.data->evlist, &reading.record);

		assert_int_equal(stamp.evsel->index, lacks_stamps ? 0 : 1);
		assert_int_equal(stamp.cpu, lacks_stamps ? ID_UNKNOWN : 3);
		assert_int_equal(stamp.time, lacks_stamps ? 0 : 8);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_is_decoded_in_both_byte_orders),
		cmocka_unit_test(a_sample_that_is_short_by_any_amount_is_refused),
		cmocka_unit_test(absent_fields_have_defaults),
		cmocka_unit_test(counters_are_found_in_every_read_format),
		cmocka_unit_test(a_sample_of_no_event_is_refused),
		cmocka_unit_test(other_records_end_with_a_stamp),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
