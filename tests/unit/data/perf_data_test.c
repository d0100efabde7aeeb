// SPDX-License-Identifier: GPL-2.0-only
#include "data/perf_data.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "reading.h"

enum {
	SAMPLES = 6
};

static const struct built_recording forms[] = {
	{ 0 },
	{ .swapped = true },
	{ .swapped = true, .is_32_bit = true },
	{ .is_32_bit = true, .attr_size = PERF_ATTR_SIZE_VER0 },
	{ .attr_size = 176 },
	{ .is_pipe = true, .attr_size = 144 },
	{ .is_pipe = true, .swapped = true },
	{ .compression = RECORD_COMPRESSED },
	{ .compression = RECORD_COMPRESSED2, .swapped = true },
	{ .compression = RECORD_COMPRESSED2, .is_pipe = true },
};

#define END_OF_FORMS (forms + ARRAY_SIZE(forms))

static struct recording *typical(const struct built_recording *form)
{
	struct recording *recording = recording__create(form);

	recording__event(recording, .name = "first", .attr.config = 1, .attr.precise_ip = 2,
			 .attr.exclude_kernel = 1, .attr.sample_period = 4000);
	recording__event(recording, .attr.type = PERF_TYPE_SOFTWARE, .attr.exclude_guest = 1);
	recording__event(recording, .name = "lock:taken", .fields = FIELD("int flags", 8, 4, 1));
	recording__group(recording, "pair", 0, 2);

	recording__string(recording, FEATURE_HOSTNAME, "host");
	recording__string(recording, FEATURE_ARCH, "s390x");
	recording__cpus(recording, 9);
	recording__node(recording, .node = 0, .cpus = "0-3,8", .total_kb = 7,
			.memory_blocks = 0x13);
	recording__node(recording, .node = 2, .cpus = "4-7", .memory_blocks = 0xc);
	recording__build_id(recording, .path = "/bin/x", .id = { "\x01\x02\x03", 3 });
	recording__number(recording, FEATURE_CACHE_LINE_SIZE, 256, sizeof(u32));
	recording__number(recording, 200, 1, sizeof(u64));

	recording__record(recording, 99, (struct built_words)WORDS(1, 2));
	for (u32 i = 0; i < SAMPLES; i++)
		recording__sample(recording, .event = i % 3, .time = i, .ip = 0x1000 + i);
	return recording;
}

/* The samples of typical() that are left, which must be the first ones, and intact. */
static size_t count_samples(struct reading *reading)
{
	size_t count = 0;

	for (struct sample sample; reading__find(reading, PERF_RECORD_SAMPLE); count++) {
		assert_true(sample__decode(&sample, &reading->data->evlist, &reading->record));
		assert_int_equal(sample.stamp.evsel->index, count % 3);
		assert_int_equal(sample.ip, 0x1000 + count);
	}
	return count;
}

TEST(every_form_has_the_same_events_and_samples)
{
	for (const struct built_recording *form = forms; form < END_OF_FORMS; form++) {
		AUTO_RECORDING *recording = typical(form);
		AUTO_READING reading;

		reading__open(&reading, recording);

		const struct evsel *first = reading__event(&reading, 0);

		assert_string_equal(first->name, "first");
		assert_int_equal(first->attr.config, 1);
		assert_int_equal(first->attr.precise_ip, 2);
		assert_true(first->attr.exclude_kernel && !first->attr.exclude_user);
		assert_string_equal(first->group_name, "pair");
		assert_int_equal(first->group_size, 2);
		assert_string_equal(reading__event(&reading, 1)->name, "cpu-clock");
		assert_ptr_equal(reading__event(&reading, 1)->leader, first);
		assert_int_equal(reading__event(&reading, 2)->leader->index, 2);
		assert_non_null(reading__event(&reading, 2)->tracepoint);
		assert_int_equal(count_samples(&reading), SAMPLES);
		assert_int_equal(reading.reader.stop, READER_AT_END);
		assert_int_equal(reading.notes.list.count, 0);
		assert_false(reading.data->tail_is_lost);
	}
}

TEST(every_form_has_the_same_environment)
{
	static const u64 gigabytes[][3] = { { 0, 2, 0 }, { 2, 4, 2 }, { 4, 5, 0 } };
	static const struct range cpus[] = { { 0, 3 }, { 8, 8 } };

	for (const struct built_recording *form = forms; form < END_OF_FORMS; form++) {
		AUTO_RECORDING *recording = typical(form);
		AUTO_READING reading;

		reading__open(&reading, recording);

		const struct env *env = &reading.data->env;

		assert_string_equal(env->hostname, "host");
		assert_string_equal(env->arch, "s390x");
		assert_null(env->cpuid);
		assert_int_equal(env->cpus_online, 9);
		assert_int_equal(env->cache_line_size, 256);
		assert_int_equal(env->build_ids.count, 1);
		assert_string_equal(env->build_ids.items[0].path, "/bin/x");
		assert_string_equal(build_id__text(&env->build_ids.items[0].id).hex, "010203");
		assert_int_equal(env->numa_nodes.count, 2);
		assert_int_equal(env->numa_nodes.items[0].total_kb, 7);
		assert_int_equal(env->numa_nodes.items[0].cpus.count, ARRAY_SIZE(cpus));
		assert_memory_equal(env->numa_nodes.items[0].cpus.items, cpus, sizeof(cpus));
		assert_int_equal(env->memory_ranges.count, ARRAY_SIZE(gigabytes));
		for (size_t i = 0; i < ARRAY_SIZE(gigabytes); i++) {
			assert_int_equal(env->memory_ranges.items[i].start, gigabytes[i][0] << 30);
			assert_int_equal(env->memory_ranges.items[i].end, gigabytes[i][1] << 30);
			assert_int_equal(env->memory_ranges.items[i].node, gigabytes[i][2]);
		}
	}
}

TEST(a_file_cut_anywhere_keeps_its_whole_records)
{
	for (const struct built_recording *form = forms; form < END_OF_FORMS; form++) {
		AUTO_RECORDING *recording = typical(form);
		const char *path = recording__write(recording);
		AUTO_CLOSE int fd = open(path, O_WRONLY);
		size_t before = SAMPLES;

		for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 0; size--) {
			AUTO_READING reading;

			assert_int_equal(ftruncate(fd, size), 0);
			if (!reading__try(&reading, path)) {
				assert_contains(reading.error->message, path);
				assert_int_equal(before, 0);
				continue;
			}

			size_t count = count_samples(&reading);

			/* One compressed record completes several samples. */
			assert_between(before - count, 0, form->compression ? 2 : 1);
			assert_true(form->is_pipe || reading.data->tail_is_lost);
			before = count;
		}
	}
}

TEST(damage_anywhere_is_refused_by_name_or_read_to_an_end)
{
	u64 seed = 1;

	for (const struct built_recording *form = forms; form < END_OF_FORMS; form++) {
		AUTO_RECORDING *recording = typical(form);
		const char *path = recording__write(recording);
		AUTO_CLOSE int fd = open(path, O_RDWR);

		for (off_t at = lseek(fd, 0, SEEK_END) - 1; at >= 0; at--) {
			u8 original, damaged = (u8)seed__draw(&seed, 256);
			AUTO_READING reading;
			struct sample sample;

			assert_int_equal(pread(fd, &original, 1, at), 1);
			assert_int_equal(pwrite(fd, &damaged, 1, at), 1);
			if (!reading__try(&reading, path))
				assert_contains(reading.error->message, path);
			while (reading.data && reading__find(&reading, PERF_RECORD_SAMPLE))
				if (sample__decode(&sample, &reading.data->evlist, &reading.record))
					assert_non_null(sample.stamp.evsel->name);
			assert_int_not_equal(reading.reader.stop, READER_FAILED);
			assert_int_equal(pwrite(fd, &original, 1, at), 1);
		}
	}
}

TEST(a_killed_recorder_s_file_is_read_to_its_end)
{
	for (const struct built_recording *form = forms; form < END_OF_FORMS; form++) {
		struct built_recording killed = *form;

		killed.is_killed = true;
		killed.is_pipe = false;

		AUTO_RECORDING *recording = typical(&killed);
		AUTO_READING reading;

		reading__open(&reading, recording);
		assert_true(reading.data->tail_is_lost);
		assert_string_equal(reading__event(&reading, 0)->name, "instructions:uhpp");
		assert_int_equal(count_samples(&reading), SAMPLES);
	}
}

TEST(features_may_stand_among_a_killed_recorder_s_records)
{
	AUTO_RECORDING *recording = typical(&(struct built_recording){ .is_killed = true });
	AUTO_READING reading;

	recording__record(recording, RECORD_HEADER_FEATURE,
			  (struct built_words)WORDS(FEATURE_TOTAL_MEMORY, 42));
	recording__record(recording, RECORD_EVENT_UPDATE,
			  (struct built_words)WORDS(EVENT_UPDATE_NAME, EVENT_ID(1), 'x'));
	recording__record(recording, RECORD_HEADER_EVENT_TYPE, (struct built_words)WORDS(502, 'y'));
	reading__open(&reading, recording);
	assert_int_equal(reading.data->env.total_memory_kb, 42);
	assert_string_equal(reading__event(&reading, 1)->name, "x");
	assert_string_equal(reading__event(&reading, 2)->name, "y");
}

TEST(a_finished_file_without_records_is_whole)
{
	AUTO_RECORDING *recording = recording__new(.is_pipe = false);
	AUTO_READING reading;

	recording__event(recording, .name = "idle");
	reading__open(&reading, recording);
	assert_false(reading.data->tail_is_lost);
	assert_string_equal(reading__event(&reading, 0)->name, "idle");
	assert_false(record_reader__next(&reading.reader, &reading.record));
}

TEST(a_count_beyond_its_section_is_a_warning)
{
	AUTO_RECORDING *recording = typical(&forms[0]);
	AUTO_READING reading;

	recording__number(recording, FEATURE_COMMAND_LINE, UINT32_MAX, sizeof(u32));
	recording__string(recording, FEATURE_COMMAND_LINE, "perf");
	reading__open(&reading, recording);
	assert_int_equal(reading.data->env.command_line.count, 1);
	reading__assert_warned(&reading, "command line is damaged");
}

TEST(events_that_cannot_be_told_apart_are_refused)
{
	AUTO_RECORDING *recording = recording__new(.is_pipe = false);
	AUTO_READING reading;

	recording__event(recording, .attr.sample_type = PERF_SAMPLE_ID);
	recording__event(recording, .attr.sample_type = PERF_SAMPLE_ID | PERF_SAMPLE_IP);
	assert_false(reading__try(&reading, recording__write(recording)));
	assert_contains(reading.error->message, "can't be told apart");
}

TEST(a_damaged_zstd_stream_keeps_what_came_before)
{
	AUTO_RECORDING *recording = typical(&(struct built_recording){ .is_pipe = true });
	AUTO_READING reading;

	recording__record(recording, RECORD_COMPRESSED, (struct built_words)WORDS(1, 2, 3));
	reading__open(&reading, recording);
	assert_int_equal(count_samples(&reading), SAMPLES);
	reading__assert_warned(&reading, "a compressed record is damaged");
}

TEST(zstd_records_expand_only_so_far)
{
	enum {
		PLAIN_SIZE = 1 << 20,
		FRAMES = 128
	};
	AUTO_RECORDING *recording = typical(&(struct built_recording){ .is_pipe = true });
	AUTO_FREE u8 *plain = xmalloc(PLAIN_SIZE);
	AUTO_READING reading;
	u8 packed[256];

	/* Every byte alike makes records of an unknown type, 0x1010 bytes long. */
	memset(plain, 0x10, PLAIN_SIZE);

	size_t size = ZSTD_compress(packed, sizeof(packed), plain, PLAIN_SIZE, 1);
	struct perf_event_header header = { RECORD_COMPRESSED, 0, (u16)(sizeof(header) + size) };

	for (int i = 0; i < FRAMES; i++) {
		recording__bytes(recording, &header, sizeof(header));
		recording__bytes(recording, packed, size);
	}
	assert_false(reading__try(&reading, recording__write(recording)));
	assert_contains(reading.error->message, "expand more than 2048-fold");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_has_the_same_events_and_samples),
		cmocka_unit_test(every_form_has_the_same_environment),
		cmocka_unit_test(a_file_cut_anywhere_keeps_its_whole_records),
		cmocka_unit_test(damage_anywhere_is_refused_by_name_or_read_to_an_end),
		cmocka_unit_test(a_killed_recorder_s_file_is_read_to_its_end),
		cmocka_unit_test(features_may_stand_among_a_killed_recorder_s_records),
		cmocka_unit_test(a_finished_file_without_records_is_whole),
		cmocka_unit_test(a_count_beyond_its_section_is_a_warning),
		cmocka_unit_test(events_that_cannot_be_told_apart_are_refused),
		cmocka_unit_test(a_damaged_zstd_stream_keeps_what_came_before),
		cmocka_unit_test(zstd_records_expand_only_so_far),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
