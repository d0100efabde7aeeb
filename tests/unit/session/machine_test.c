// SPDX-License-Identifier: GPL-2.0-only
#include "session/resolver.h"
#include "tests/unit/support/opened.h"

static const char *comm_at(const struct session *session, u32 tid, u64 time)
{
	return machine__task_at(session->machine, tid, time)->comm;
}

static const char *dso_at(const struct session *session, u32 tid, u64 address, u64 time)
{
	const struct task *task = machine__task_at(session->machine, tid, time);
	const struct mapping *mapping = address_space__search(task->space, address, time).mapping;

	return mapping ? mapping->dso->identity.path : "nothing";
}

TEST(names_follow_fork_exec_and_reuse_whatever_the_order_in_the_file)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__comm(recording, .pid = 2, .time = 30, .name = "cc", .is_exec = true);
	recording__fork(recording, .pid = 2, .parent_pid = 1, .time = 50);
	recording__comm(recording, .pid = 1, .time = 40, .name = "renamed");
	recording__fork(recording, .pid = 2, .parent_pid = 1, .time = 20);
	recording__comm(recording, .pid = 1, .time = 10, .name = "make");
	recording__sample(recording, .pid = 9, .time = 60);
	OPEN_SESSION(session, recording, 1);

	assert_string_equal(comm_at(session, 2, 29), "make");
	assert_string_equal(comm_at(session, 2, 30), "cc");
	assert_string_equal(comm_at(session, 2, 50), "renamed");
	assert_string_equal(comm_at(session, 9, 60), ":9");
	assert_string_equal(comm_at(session, 0, 60), "swapper");

	u32 thread = machine__task_at(session->machine, 2, 20)->thread;

	assert_int_equal(machine__task_at(session->machine, 2, 49)->thread, thread);
	assert_int_not_equal(machine__task_at(session->machine, 2, 50)->thread, thread);
}

TEST(a_child_keeps_the_mappings_of_its_birth_and_a_thread_shares_later_ones)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__comm(recording, .pid = 1, .time = 1, .name = "parent");
	recording__mmap(recording, .pid = 1, .time = 2, .start = 0x1000, .length = 0x3000,
			.path = "/old");
	recording__fork(recording, .pid = 2, .parent_pid = 1, .time = 3);
	recording__fork(recording, .pid = 1, .tid = 3, .parent_pid = 1, .time = 3);
	recording__mmap(recording, .pid = 1, .time = 4, .start = 0x2000, .length = 0x1000,
			.path = "/new");
	recording__comm(recording, .pid = 2, .time = 10, .name = "once", .is_exec = true);
	recording__comm(recording, .pid = 2, .time = 20, .name = "twice", .is_exec = true);
	OPEN_SESSION(session, recording, 1);

	assert_string_equal(dso_at(session, 1, 0x2000, 3), "/old");
	assert_string_equal(dso_at(session, 1, 0x2000, 4), "/new");
	assert_string_equal(dso_at(session, 1, 0x3000, 4), "/old");
	assert_string_equal(dso_at(session, 3, 0x2000, 5), "/new");
	assert_string_equal(dso_at(session, 2, 0x2000, 5), "/old");
	assert_string_equal(dso_at(session, 2, 0x2000, 10), "/old");
	assert_string_equal(dso_at(session, 2, 0x2000, 20), "nothing");
}

TEST(a_long_line_of_forks_inherits_exactly_and_through_few_spaces)
{
	enum {
		GENERATIONS = 100,
		SIBLING = 1000,
		PAGE = 4096
	};
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__comm(recording, .pid = 1, .name = "first");
	for (u32 pid = 1; pid <= GENERATIONS; pid++) {
		u64 time = 10ULL * pid, start = (u64)pid * PAGE;

		recording__mmap(recording, .pid = pid, .time = time, .start = start, .length = PAGE,
				.path = "/early");
		recording__fork(recording, .pid = pid + 1, .parent_pid = pid, .time = time + 1);
		recording__mmap(recording, .pid = pid, .time = time + 2, .start = start,
				.length = PAGE, .path = "/late");
		recording__fork(recording, .pid = SIBLING + pid, .parent_pid = pid,
				.time = time + 3);
	}
	OPEN_SESSION(session, recording, 1);

	for (u32 pid = 1; pid <= GENERATIONS; pid++) {
		for (u64 page = 1; page <= GENERATIONS; page++) {
			const char *path = page < pid ? "/early" : page > pid ? "nothing" : "/late";

			assert_string_equal(dso_at(session, pid, page * PAGE, UINT64_MAX), path);
			assert_string_equal(dso_at(session, SIBLING + pid, page * PAGE, UINT64_MAX),
					    path);
		}
	}

	const struct task *last = machine__task_at(session->machine, GENERATIONS, UINT64_MAX);

	assert_null(last->space->parent->parent);
}

TEST(modules_cover_the_kernel_and_keep_their_run_time_addresses)
{
	AUTO_RECORDING *recording = recording__new();
	const u64 text = 0xffffffff81000000, module = 0xffffffffc0000000;
	const u8 kernel = PERF_RECORD_MISC_KERNEL;

	recording__event(recording, .name = "cpu-clock");
	recording__mmap(recording, .pid = ID_UNKNOWN, .cpumode = kernel, .start = text,
			.length = 0x1000, .page_offset = text, .path = "[kernel.kallsyms]_text");
	recording__mmap(recording, .pid = ID_UNKNOWN, .cpumode = kernel, .start = module,
			.length = 0x1000, .path = "/lib/modules/ext4.ko");
	OPEN_SESSION(session, recording, 1);

	AUTO_FREE struct resolver *resolver = xmalloc(sizeof(*resolver));
	const struct task *task = machine__task(session->machine, 0);

	resolver__init(resolver, session->machine);

	struct location in_module = resolver__locate(resolver, task, kernel, module + 8, 5);
	struct location in_data = resolver__locate(resolver, task, kernel, text + 0x5000, 5);

	assert_string_equal(machine__dso(session->machine, (u32)in_module.dso_id)->name, "[ext4]");
	assert_int_equal(in_module.offset, module + 8);
	assert_ptr_equal(machine__dso(session->machine, (u32)in_data.dso_id),
			 machine__kernel(session->machine));
	assert_int_equal(resolver__locate(resolver, task, kernel, 0x400000, 5).dso_id,
			 DSO_ID_UNKNOWN);
}

/* The model: the last mapping that was made by then and covers the address. */
static const struct mapping *search_slowly(const struct address_space *space, u64 address, u64 time)
{
	const struct mapping *found = NULL;

	vector__for_each(mapping, &space->mappings) {
		if (mapping->time <= time && mapping->start <= address && address < mapping->end)
			found = mapping;
	}
	return found || !space->parent ? found : search_slowly(space->parent, address, space->born);
}

TEST(the_resolver_and_its_cache_agree_with_a_linear_search)
{
	enum {
		PAGES = 200,
		TIMES = 100,
		PROCESSES = 3
	};

	for (u64 round = 1; round <= 20; round++) {
		AUTO_RECORDING *recording = recording__new();
		u64 seed = round;

		recording__event(recording, .name = "cpu-clock");
		recording__comm(recording, .pid = 1, .name = "first");
		recording__fork(recording, .pid = 2, .parent_pid = 1, .time = 30);
		recording__fork(recording, .pid = 3, .parent_pid = 2, .time = 60);
		for (u64 i = 0; i < round * 5; i++) {
			u32 process = seed__draw(&seed, PROCESSES);
			u64 time = 31 * process + seed__draw(&seed, TIMES - 31 * process);
			u64 start = seed__draw(&seed, PAGES), length = seed__draw(&seed, 40);

			recording__mmap(recording, .pid = process + 1, .time = time,
					.start = start << 12, .length = length << 12,
					.path = "/lib");
		}
		OPEN_SESSION(session, recording, 1);

		AUTO_FREE struct resolver *resolver = xmalloc(sizeof(*resolver));

		resolver__init(resolver, session->machine);
		for (int i = 0; i < 5000; i++) {
			u64 time = 1 + seed__draw(&seed, TIMES),
			    address = seed__draw(&seed, PAGES << 12);
			u32 tid = 1 + seed__draw(&seed, PROCESSES);
			const struct address_space *space =
				machine__task_at(session->machine, tid, time)->space;

			assert_ptr_equal(resolver__mapping(resolver, space, address, time),
					 search_slowly(space, address, time));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_follow_fork_exec_and_reuse_whatever_the_order_in_the_file),
		cmocka_unit_test(
			a_child_keeps_the_mappings_of_its_birth_and_a_thread_shares_later_ones),
		cmocka_unit_test(a_long_line_of_forks_inherits_exactly_and_through_few_spaces),
		cmocka_unit_test(modules_cover_the_kernel_and_keep_their_run_time_addresses),
		cmocka_unit_test(the_resolver_and_its_cache_agree_with_a_linear_search),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
