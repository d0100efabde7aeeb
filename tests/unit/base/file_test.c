// SPDX-License-Identifier: GPL-2.0-only
#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "tests/unit/support/unit.h"

static char *path_of(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

TEST(a_temporary_file_is_private_and_nameless)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	assert_succeeds(file__open_temporary(&fd));
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(status.st_nlink, 0);
	assert_int_equal(status.st_mode & 0077, 0);
}

TEST(reads_back_what_was_written)
{
	static u8 bytes[200001];
	AUTO_STRBUF contents = { 0 };
	AUTO_CLOSE int fd = -1;
	u8 tail[8];
	u64 seed = 1;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (u8)seed__draw(&seed, 256);
	assert_succeeds(file__open_temporary(&fd));
	assert_true(file__write_all(fd, bytes, sizeof(bytes)));
	assert_int_equal(file__read_at(fd, tail, sizeof(tail), sizeof(bytes) - 3), 3);
	assert_memory_equal(tail, bytes + sizeof(bytes) - 3, 3);

	AUTO_FREE char *path = path_of(fd);

	assert_succeeds(file__read_all(path, &contents));
	assert_int_equal(contents.length, sizeof(bytes));
	assert_memory_equal(contents.bytes, bytes, sizeof(bytes));
}

TEST(reads_a_proc_file_whose_size_is_given_as_zero)
{
	AUTO_STRBUF contents = { 0 };

	assert_succeeds(file__read_all("/proc/self/comm", &contents));
	assert_string_equal(strbuf__text(&contents), "file_test\n");
}

TEST(opens_only_regular_files)
{
	int fd = -1, ends[2];

	assert_int_equal(pipe(ends), 0);

	AUTO_FREE char *fifo = path_of(ends[0]);
	AUTO_FREE char *refusal = xasprintf("%s: is not a regular file", fifo);

	assert_outcome(file__open_regular(fifo, &fd), refusal);
	assert_outcome(file__open_regular("/dev/null", &fd), "/dev/null: is not a regular file");
	assert_outcome(file__open_regular("/no/such", &fd), "/no/such: No such file or directory");
	assert_int_equal(fd, -1);
	file__close(&ends[0]);
	file__close(&ends[1]);
}

TEST(failures_are_told)
{
	u8 byte = 0;

	assert_false(file__write_all(-1, &byte, 1));
	assert_int_equal(errno, EBADF);
	assert_int_equal(file__read_at(-1, &byte, 1, 0), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_temporary_file_is_private_and_nameless),
		cmocka_unit_test(reads_back_what_was_written),
		cmocka_unit_test(reads_a_proc_file_whose_size_is_given_as_zero),
		cmocka_unit_test(opens_only_regular_files),
		cmocka_unit_test(failures_are_told),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
