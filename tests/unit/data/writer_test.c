// SPDX-License-Identifier: GPL-2.0-only
#include "data/writer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "record/host.h"
#include "tests/unit/data/reading.h"

#define FORMAT                                                                   \
	"name: contention_begin\nID: 7\nformat:\n"                               \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" \
	"\tfield:unsigned short flags;\toffset:2;\tsize:2;\tsigned:0;\n\n"       \
	"print fmt: \"flags=%d\", REC->flags\n"
#define HEADER_PAGE                                                 \
	"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"  \
	"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n" \
	"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n"
#define FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_RAW)

enum mode {
	PLAIN = 0,
	COMPRESSED = 1,
	PIPE = 2,
	MODES = 4,
};

enum {
	MANY = 20000,
	ROUND = 7000,
};

struct test_sample {
	struct perf_event_header header;
	u64 id, ip;
	u32 pid, tid, raw_size;
	u16 type, flags;
};

static const struct perf_event_attr attrs[] = {
	{ .type = PERF_TYPE_TRACEPOINT, .config = 7, .sample_type = FIELDS, .sample_period = 1 },
	{ .type = PERF_TYPE_SOFTWARE, .sample_type = FIELDS, .sample_period = 1 },
};
static const u64 ids[] = { 11, 12, 13 };
static const struct written_event events[] = {
	{ "lock:contention_begin", &attrs[0], ids, 2, 0, "pair", "lock", FORMAT },
	{ .name = "ticks", .attr = &attrs[1], .ids = ids + 2, .id_count = 1 },
};

struct writing {
	char path[32];
	struct env env;
	struct writer_options options;
	struct writer *writer;
};

static void writing__exit(struct writing *writing)
{
	writer__close(writing->writer);
	file__close(&writing->options.fd);
	unlink(writing->path);
	env__exit(&writing->env);
}

#define AUTO_WRITING GUARD(writing__exit) struct writing

static void writing__init(struct writing *writing, enum mode mode)
{
	*writing =
		(struct writing){ .path = "/tmp/perfline-writer-XXXXXX", .env.hostname = "here" };
	writing->options = (struct writer_options){
		.fd = mkstemp(writing->path),
		.path = "out",
		.is_pipe = mode & PIPE,
		.compression_level = mode & COMPRESSED ? 1 : 0,
		.events = events,
		.event_count = ARRAY_SIZE(events),
		.env = &writing->env,
		.header_page = HEADER_PAGE,
	};
}

static void writing__open(struct writing *writing)
{
	assert_succeeds(writer__open(&writing->options, &writing->writer));
}

/* Adds each in two pieces. All but the first are the tracepoint's; half are alike, half noise. */
static struct error *add_samples(struct writer *writer, u32 count)
{
	u64 seed = 1;

	for (u32 i = 0; i < count; i++) {
		struct test_sample sample = {
			.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(sample) },
			.id = ids[i ? 1 : 2],
			.ip = i < count / 2 ? 1 : seed__draw(&seed, UINT32_MAX),
			.raw_size = 4,
			.type = 7,
		};

		TRY(writer__add(writer, &sample, 5));
		TRY(writer__add(writer, (u8 *)&sample + 5, sizeof(sample) - 5));
		if (i % ROUND == ROUND - 1)
			TRY(writer__end_round(writer));
	}
	return writer__end_round(writer);
}

static void writing__finish(struct writing *writing, u32 count)
{
	writing__open(writing);
	assert_succeeds(add_samples(writing->writer, count));
	assert_succeeds(writer__seal(writing->writer));
}

static void add_build_id(struct env *env, const char *path)
{
	vector__push(&env->build_ids, (struct env_build_id){ path, build_id__from("12345678", 8),
							     PERF_RECORD_MISC_USER });
}

/* Opens what was written, checks its events, and counts its samples. */
static u32 read_back(struct reading *reading, const struct writing *writing)
{
	u32 count = 0;

	if (!reading__try(reading, writing->path))
		fail_msg("%s", reading->error->message);
	assert_string_equal(reading->data->env.hostname, writing->env.hostname);
	assert_string_equal(reading__event(reading, 0)->format_text, FORMAT);
	assert_non_null(reading__event(reading, 0)->tracepoint);
	assert_string_equal(reading__event(reading, 0)->group_name, "pair");
	assert_string_equal(reading__event(reading, 1)->name, "ticks");
	assert_ptr_equal(reading__event(reading, 1)->leader, reading__event(reading, 0));
	assert_ptr_equal(evlist__by_id(&reading->data->evlist, ids[2]), reading__event(reading, 1));
	while (reading__find(reading, PERF_RECORD_SAMPLE))
		count++;
	return count;
}

TEST(every_mode_is_read_back)
{
	for (enum mode mode = PLAIN; mode < MODES; mode++) {
		AUTO_WRITING writing;
		AUTO_READING reading;

		writing__init(&writing, mode);
		add_build_id(&writing.env, "/bin/a");
		writing__finish(&writing, MANY);
		assert_int_equal(read_back(&reading, &writing), MANY);
		assert_false(reading.data->tail_is_lost);
		assert_int_equal(reading.notes.list.count, 0);
		assert_int_equal(reading.data->env.build_ids.count, 1);
		assert_string_equal(reading.data->env.build_ids.items[0].path, "/bin/a");
		assert_int_equal(reading.data->env.build_ids.items[0].id.size, 8);
		assert_int_equal(writer__size(writing.writer),
				 lseek(writing.options.fd, 0, SEEK_END));
	}
}

TEST(compressed_records_are_read_in_place_from_any_block)
{
	AUTO_WRITING writing;
	AUTO_READING reading;
	GUARD(record_reader__exit) struct record_reader reader = { 0 };
	struct record record;
	u32 samples = 0;

	writing__init(&writing, COMPRESSED);
	writing__finish(&writing, MANY);
	read_back(&reading, &writing);
	record_reader__init(&reader, reading.data);

	const struct data_part *part = reading.data->parts.items;

	assert_false(part->blocks->is_repacked);
	assert_true(part->blocks->starts.count > 3);
	for (size_t i = part->blocks->starts.count - 1; i; i--) {
		const struct block_start *end = &part->blocks->starts.items[i];
		const struct data_part block = data_part__range(part, end[-1].offset, end->offset);

		record_reader__seek(&reader, &block);
		while (record_reader__next(&reader, &record))
			samples += record.type == PERF_RECORD_SAMPLE;
		assert_int_equal(reader.stop, READER_AT_END);
	}
	assert_int_equal(samples, MANY);
}

TEST(the_host_is_read_back)
{
	AUTO_WRITING writing;
	AUTO_READING reading;

	writing__init(&writing, PLAIN);
	host__describe(&writing.env);
	writing__open(&writing);
	assert_succeeds(writer__seal(writing.writer));
	assert_int_equal(read_back(&reading, &writing), 0);

	const struct env *written = &writing.env, *read = &reading.data->env;

	assert_false(reading.data->tail_is_lost);
	assert_int_equal(read->cpus_online, sysconf(_SC_NPROCESSORS_ONLN));
	assert_int_equal(read->total_memory_kb, sysconf(_SC_PHYS_PAGES) * (getpagesize() / 1024));
	assert_int_equal(read->pmus.count, written->pmus.count);
	assert_int_equal(read->numa_nodes.count, written->numa_nodes.count);
	assert_int_equal(read->memory_ranges.count, written->memory_ranges.count);
	for (size_t i = 0; i < read->memory_ranges.count; i++) {
		assert_int_equal(read->memory_ranges.items[i].start,
				 written->memory_ranges.items[i].start);
		assert_int_equal(read->memory_ranges.items[i].end,
				 written->memory_ranges.items[i].end);
	}
}

TEST(a_killed_recorder_loses_nothing)
{
	for (enum mode mode = PLAIN; mode < PIPE; mode++) {
		AUTO_WRITING writing;
		AUTO_READING reading;

		writing__init(&writing, mode);
		writing__open(&writing);
		assert_succeeds(add_samples(writing.writer, MANY));
		assert_int_equal(read_back(&reading, &writing), MANY);
		assert_true(reading.data->tail_is_lost);
	}
}

static void check_cut(const struct writing *writing, u64 size, u64 start)
{
	AUTO_READING reading;

	assert_int_equal(ftruncate(writing->options.fd, (off_t)size), 0);
	if (size < start) {
		if (!reading__try(&reading, writing->path))
			assert_contains(reading.error->message, writing->path);
		return;
	}

	u32 count = read_back(&reading, writing);

	if (!writing->options.compression_level)
		assert_int_equal(count, MIN(4, (size - start) / sizeof(struct test_sample)));
	else if (size >= start + 4 * sizeof(struct test_sample))
		assert_int_equal(count, 4);
}

TEST(a_cut_at_any_offset_keeps_the_features)
{
	for (enum mode mode = PLAIN; mode < PIPE; mode++) {
		AUTO_WRITING writing;

		writing__init(&writing, mode);
		writing__open(&writing);

		u64 start = writer__size(writing.writer);

		assert_succeeds(add_samples(writing.writer, 4));
		assert_succeeds(writer__seal(writing.writer));
		for (u64 size = writer__size(writing.writer); size--;)
			check_cut(&writing, size, start);
	}
}

static void limit_files(rlim_t size)
{
	struct rlimit limit;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	limit.rlim_cur = MIN(size, limit.rlim_max);
	setrlimit(RLIMIT_FSIZE, &limit);
}

/* The limit is lifted before anything is printed, since the output may be a file too. */
#define assert_overflows(writer, room, call)                        \
	assert_outcome(                                             \
		({                                                  \
			limit_files(writer__size(writer) + (room)); \
			struct error *error_ = (call);              \
			limit_files(RLIM_INFINITY);                 \
			error_;                                     \
		}),                                                 \
		"out: can't be written (make room, or record elsewhere with -o): File too large")

TEST(a_full_disk_keeps_whole_records)
{
	for (enum mode mode = PLAIN; mode < MODES; mode++) {
		AUTO_WRITING writing;
		AUTO_READING reading;

		writing__init(&writing, mode);
		writing__open(&writing);
		assert_succeeds(add_samples(writing.writer, 10));
		assert_overflows(writing.writer, 50, add_samples(writing.writer, 1000));
		assert_overflows(writing.writer, 1 << 20, writer__seal(writing.writer));
		assert_int_equal(read_back(&reading, &writing), mode & COMPRESSED ? 10 : 11);
	}
}

TEST(a_failed_seal_changes_nothing)
{
	AUTO_WRITING writing;

	writing__init(&writing, COMPRESSED);
	writing__open(&writing);
	assert_succeeds(add_samples(writing.writer, 10));
	for (size_t seals = 0; seals < 3; seals++) {
		AUTO_READING reading;

		add_build_id(&writing.env, "/bin/a");
		assert_overflows(writing.writer, 300, writer__seal(writing.writer));
		assert_int_equal(read_back(&reading, &writing), 10);
		assert_int_equal(reading.reader.stop, READER_AT_END);
		assert_int_equal(reading.data->tail_is_lost, !seals);
		assert_int_equal(reading.data->env.build_ids.count, seals);
		assert_succeeds(writer__seal(writing.writer));
	}
}

TEST(a_stream_leaves_out_a_feature_that_is_too_long)
{
	AUTO_WRITING writing;
	AUTO_READING reading;

	writing__init(&writing, PIPE);
	for (int i = 0; i < 2000; i++)
		vector__push(&writing.env.command_line, "word");
	writing__finish(&writing, 3);
	assert_int_equal(read_back(&reading, &writing), 3);
	assert_int_equal(reading.data->env.command_line.count, 0);
}

static void assert_peer_prints(const struct writing *writing, const char *words, const char *part)
{
	AUTO_FREE char *command = xasprintf("\"$PERFLINE_PEER\" %s -i %s %s 2>&1", words,
					    writing->options.is_pipe ? "- <" : "", writing->path);
	FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c) */
	AUTO_FREE char *text = NULL;
	size_t size = 0;

	assert_true(getdelim(&text, &size, 0, output) > 0);
	assert_contains(text, part);
	assert_int_equal(pclose(output), 0);
}

TEST(upstream_reads_every_mode)
{
	if (!getenv("PERFLINE_PEER"))
		skip_because("PERFLINE_PEER names no upstream perf");
	for (enum mode mode = PLAIN; mode < MODES; mode++) {
		AUTO_WRITING writing;

		writing__init(&writing, mode);
		host__describe(&writing.env);
		writing__finish(&writing, MANY);
		assert_peer_prints(&writing, "report --stdio -n -s pid", " 19999 ");
		assert_peer_prints(&writing, "report --stdio -s pid",
				   "pair { lock:contention_begin, ticks }");
		assert_peer_prints(&writing, "script -F trace:trace", "flags=0");
		assert_peer_prints(&writing, "report --header-only -I", "CPU 0: Core ID");
		if (mode & PIPE)
			continue;
		add_build_id(&writing.env, "/bin/a");
		assert_succeeds(writer__seal(writing.writer));
		assert_peer_prints(&writing, "buildid-list", "3132333435363738");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_mode_is_read_back),
		cmocka_unit_test(compressed_records_are_read_in_place_from_any_block),
		cmocka_unit_test(the_host_is_read_back),
		cmocka_unit_test(a_killed_recorder_loses_nothing),
		cmocka_unit_test(a_cut_at_any_offset_keeps_the_features),
		cmocka_unit_test(a_full_disk_keeps_whole_records),
		cmocka_unit_test(a_failed_seal_changes_nothing),
		cmocka_unit_test(a_stream_leaves_out_a_feature_that_is_too_long),
		cmocka_unit_test(upstream_reads_every_mode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
