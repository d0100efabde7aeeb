// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whole commands, run in this process on a synthetic recording, while one thing after another goes
 * wrong. pread() and write() are replaced, so that the trouble comes at an exact call.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "builtin/builtin.h"
#include "cli/output.h"
#include "tests/unit/support/lock_events.h"
#include "tests/unit/support/unit.h"

enum {
	PID = 7,
	TEXT = 0x400000,
	CRUNCH = TEXT + 0x1200,
	HITM_LOAD = 0x68800842,
};

static const struct report {
	const struct command *command;
	const char *words;
} reports[] = {
	{ &lock_command, "lock report" },
	{ &c2c_command, "c2c report" },
	{ &annotate_command, "annotate" },
	{ &report_command, "report" },
};

static char folder[] = "/tmp/perfline-failures-XXXXXX";
static int printed; /* a file in memory, to which "stdout" is a link */

/* Each counts calls down, and strikes at the one that takes it to 0. */
static struct {
	int reads, writes;
	off_t new_size; /* of the file "in" */
} trouble;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
	if (trouble.reads && !--trouble.reads)
		assert_int_equal(truncate("in", trouble.new_size), 0);
	return syscall(SYS_pread64, fd, buffer, size, offset);
}

/* Writes are short until one fails, so that even a small report takes several. */
ssize_t write(int fd, const void *bytes, size_t size)
{
	if (trouble.writes && !--trouble.writes) {
		errno = ENOSPC;
		return -1;
	}
	return syscall(SYS_write, fd, bytes, trouble.writes ? MIN(size, size / 2 + 64) : size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void put(const char *path, const char *bytes, size_t size)
{
	unlink(path);

	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	assert_true(file__write_all(fd, bytes, size));
}

static void assert_holds(const char *path, const char *expected)
{
	AUTO_STRBUF contents = { 0 };

	assert_succeeds(file__read_all(path, &contents));
	assert_string_equal(strbuf__text(&contents), expected);
}

/* Writes "in", which has something for every report, and keeps its @bytes. */
static void make_recording(struct strbuf *bytes, bool is_pipe)
{
	AUTO_RECORDING *recording = recording__new(.is_pipe = is_pipe, .attr_size = 64);

	recording__contention_events(recording);

	u32 loads = recording__event(recording, .name = "cpu/mem-loads/",
				     .attr.sample_type = USUAL_FIELDS | PERF_SAMPLE_ADDR |
							 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
							 PERF_SAMPLE_CALLCHAIN);

	recording__string(recording, FEATURE_ARCH, "x86_64");
	recording__cpus(recording, 2);
	recording__comm(recording, .pid = PID, .name = "hotspots");
	recording__mmap(recording, .pid = PID, .start = TEXT, .length = 0x2000,
			.path = "/srv/hotspots");
	recording__lock_event(recording, .event = BEGIN, .time = 1, .tid = PID, .address = 64);
	recording__lock_event(recording, .event = END, .time = 2, .tid = PID, .address = 64);
	for (u32 cpu = 0; cpu < 2; cpu++)
		recording__sample(recording, .event = loads, .pid = PID, .cpu = cpu, .time = 3,
				  .ip = CRUNCH, .addr = 0x1000 + 8 * cpu, .weight = 100,
				  .data_source = HITM_LOAD,
				  .callchain = WORDS(PERF_CONTEXT_USER, CRUNCH));
	assert_succeeds(file__read_all(recording__write(recording), bytes));
	put("in", bytes->bytes, bytes->length);
}

/* As main() does, but what goes to standard output lands in the file "stdout". */
static struct error *run(const struct report *report, const char *options)
{
	AUTO_FREE char *line =
		xasprintf("%s -q -j 1 -i in --symfs symfs %s", report->words, options);
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	struct output output = { 0 };
	struct invocation invocation = { .notes = &notes, .output = &output };
	AUTO_VECTOR(char *) words = { 0 };

	for (char *rest = line; rest;)
		vector__push(&words, strsep(&rest, " "));
	vector__push(&words, NULL);
	fflush(stdout);
	assert_int_equal(ftruncate(printed, 0), 0);
	lseek(printed, 0, SEEK_SET);

	AUTO_CLOSE int original = dup(STDOUT_FILENO);

	dup2(printed, STDOUT_FILENO);

	struct error *error =
		output__finish(&output, command__run(report->command, words.items, &invocation));

	dup2(original, STDOUT_FILENO);
	return error;
}

static void assert_says(const struct error *error, const char *part)
{
	const char *message = error ? error->message : "";

	if (!strstr(message, part) || strchr(message, '\n'))
		fail_msg("expected one line with '%s', not '%s'", part, message);
}

/* Each cut goes through every report, or, with a @stride, through some of them in turn. */
static void cut_everywhere(bool is_pipe, size_t stride)
{
	AUTO_STRBUF bytes = { 0 };

	make_recording(&bytes, is_pipe);
	for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
		assert_succeeds(run(&reports[i], "--json"));
	for (size_t size = bytes.length; size--;) {
		assert_int_equal(truncate("in", (off_t)size), 0);
		for (size_t i = size % stride; i < ARRAY_SIZE(reports); i += stride) {
			GUARD(outcome__free) struct error *error = run(&reports[i], "--json");

			if (!error)
				continue;
			assert_says(error, "in: ");
			assert_holds("stdout", "");
		}
	}
}

TEST(a_file_cut_anywhere_is_reported_or_refused_by_name)
{
	cut_everywhere(false, 1);
}

TEST(a_stream_cut_anywhere_is_reported_or_refused_by_name)
{
	cut_everywhere(true, ARRAY_SIZE(reports));
}

/* Gives "in" a new size before each read in turn. Returns how many runs were refused. */
static int resize_at_each_read(const struct report *report, const struct strbuf *bytes, size_t size)
{
	AUTO_STRBUF whole = { 0 };
	int refusals = 0;

	put("in", bytes->bytes, bytes->length);
	assert_succeeds(run(report, "--json"));
	assert_succeeds(file__read_all("stdout", &whole));
	for (int nth = 1;; nth++) {
		put("in", bytes->bytes, bytes->length);
		trouble.new_size = (off_t)size;
		trouble.reads = nth;

		GUARD(outcome__free) struct error *error = run(report, "--json");

		if (trouble.reads) {
			trouble.reads = 0;
			assert_true(nth > 2);
			return refusals;
		}
		if (error)
			assert_says(error, "in: ");
		assert_holds("stdout", error ? "" : whole.bytes);
		refusals += !!error;
	}
}

TEST(a_file_that_shrinks_gives_the_whole_report_or_none)
{
	AUTO_STRBUF bytes = { 0 };

	make_recording(&bytes, false);
	for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
		for (size_t size = 0; size < bytes.length; size += bytes.length / 8)
			assert_true(resize_at_each_read(&reports[i], &bytes, size) > 0);
}

TEST(a_file_that_grows_is_read_as_it_was_when_opened)
{
	for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
		AUTO_STRBUF bytes = { 0 };

		make_recording(&bytes, is_pipe);
		for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
			assert_int_equal(resize_at_each_read(&reports[i], &bytes, 2 * bytes.length),
					 0);
	}
}

static void fail_each_write(const struct report *report, const char *options)
{
	for (int nth = 1;; nth++) {
		glob_t drafts;

		put("out", "old", 3);
		trouble.writes = nth;

		GUARD(outcome__free) struct error *error = run(report, options);

		if (trouble.writes) {
			trouble.writes = 0;
			assert_succeeds(MOVE(error));
			assert_true(nth > 1);
			return;
		}
		assert_says(error, strstr(options, "out") ? "can't write out: No space"
							  : "standard output: No space");
		assert_holds("out", "old");
		assert_int_equal(glob("out?*", 0, NULL, &drafts), GLOB_NOMATCH);
		globfree(&drafts);
	}
}

TEST(any_write_that_fails_is_an_error_and_keeps_the_older_file)
{
	static const char *const exports[] = { "--html out", "--stdio", "--json", "--csv" };
	AUTO_STRBUF bytes = { 0 };

	make_recording(&bytes, false);
	for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
		for (size_t j = 0; j < ARRAY_SIZE(exports); j++)
			fail_each_write(&reports[i], exports[j]);
	fail_each_write(&(struct report){ &lock_command, "lock report" }, "--output out");
	fail_each_write(&(struct report){ &report_command, "report" }, "--pprof out");
	fail_each_write(&(struct report){ &report_command, "report" }, "--folded");
}

static int enter_folder(void **state UNUSED)
{
	printed = memfd_create("stdout", MFD_CLOEXEC);

	AUTO_FREE char *symfs = realpath("tests/data/symfs", NULL);
	AUTO_FREE char *target = xasprintf("/proc/self/fd/%d", printed);

	return !symfs || !mkdtemp(folder) || chdir(folder) || symlink(symfs, "symfs") ||
	       symlink(target, "stdout");
}

static int remove_folder(void **state UNUSED)
{
	static const char *const files[] = { "in", "out", "stdout", "symfs" };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(files[i]);
	return rmdir(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_cut_anywhere_is_reported_or_refused_by_name),
		cmocka_unit_test(a_stream_cut_anywhere_is_reported_or_refused_by_name),
		cmocka_unit_test(a_file_that_shrinks_gives_the_whole_report_or_none),
		cmocka_unit_test(a_file_that_grows_is_read_as_it_was_when_opened),
		cmocka_unit_test(any_write_that_fails_is_an_error_and_keeps_the_older_file),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
