// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "record/cpu_quota.h"
#include "record/short_command.h"
#include "tests/unit/support/fake_kernel.h"

#define assert_shortened(words, expected)                                 \
	do {                                                              \
		AUTO_STRBUF out = { 0 };                                  \
		short_command__add(&out, words, sizeof(words), getpid()); \
		assert_string_equal(strbuf__text(&out), expected);        \
	} while (0)

TEST(a_short_command_keeps_flags_and_the_names_of_files)
{
	assert_shortened("/usr/bin/xz\0-6\0-dc\0--keep\0/proc/version\0-",
			 "xz -6 -dc --keep version -");
}

TEST(a_short_command_keeps_nothing_that_could_be_a_password)
{
	assert_shortened("mysql\0-phunter2\0--password=hunter2\0--user\0alice\0hunter2",
			 "mysql -p... --password=... --user ...");
	assert_shortened("curl\0https://alice:hunter2@host/\0-u\0--Hunter2!\0-p:x",
			 "curl ... -u ... -p...");
	assert_shortened("server: alice hunter2 idle\0\0\0", "server");
	assert_shortened("sh\0-c\0login -p hunter2 </proc/version", "sh -c ...");
}

KERNEL_TEST(the_tightest_quota_on_the_way_to_the_root_counts)
{
	fake_kernel__write(kernel, "a/cpu.max", "150000 100000");
	fake_kernel__write(kernel, "a/cpu.stat", "nr_throttled 3\nthrottled_usec 42");
	fake_kernel__write(kernel, "a/b/cpu.max", "max 100000");
	fake_kernel__write(kernel, "a/b/c/cpu.max", "100000 50000");

	AUTO_FREE char *folder = cpu_quota__find_tightest(kernel->root, "0::/a/b/c");
	struct cpu_quota quota = cpu_quota__read(folder);

	assert_int_equal(quota.quota_ns, 150000000);
	assert_int_equal(quota.period_ns, 100000000);
	assert_int_equal(quota.throttled_ns, 42000);
	assert_null(cpu_quota__find_tightest(kernel->root, "0::/"));
}

KERNEL_TEST(a_container_on_the_first_version_sees_its_cgroup_as_the_root)
{
	fake_kernel__write(kernel, "cpu/cpu.cfs_quota_us", "50000");
	fake_kernel__write(kernel, "cpu/cpu.cfs_period_us", "100000");
	fake_kernel__write(kernel, "cpu/cpu.stat", "throttled_time 7");

	AUTO_FREE char *folder = cpu_quota__find_tightest(
		kernel->root, "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n0::/y");
	struct cpu_quota quota = cpu_quota__read(folder);

	assert_int_equal(quota.quota_ns, 50000000);
	assert_int_equal(quota.throttled_ns, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_short_command_keeps_flags_and_the_names_of_files),
		cmocka_unit_test(a_short_command_keeps_nothing_that_could_be_a_password),
		kernel_test(the_tightest_quota_on_the_way_to_the_root_counts),
		kernel_test(a_container_on_the_first_version_sees_its_cgroup_as_the_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
