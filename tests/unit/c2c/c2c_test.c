// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/c2c.h"

#include <sys/mman.h>

#include "tests/unit/support/recording_builder.h"
#include "tests/unit/support/unit.h"

#define LOAD_FROM(level) (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define HITM (LOAD_FROM(L3) | PERF_MEM_S(SNOOP, HITM))
#define KERNEL_DATA 0xffff888000001000
#define GIGABYTE (1ULL << 30)

struct fixture {
	struct recording *recording;
	struct notes notes;
	struct analysis_input input;
	struct evidence evidence;
	struct c2c c2c;
	struct view view, detail;
};

#define FIXTURE(name) GUARD(fixture__exit) struct fixture name = fixture__new()

static struct fixture fixture__new(void)
{
	struct recording *recording = recording__new(.swapped = false);

	recording__event(recording, .name = "mem",
			 .attr.sample_type = USUAL_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
					     PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
					     PERF_SAMPLE_CALLCHAIN);
	return (struct fixture){ .recording = recording, .notes = NOTES_INIT };
}

static void fixture__exit(struct fixture *fixture)
{
	view__exit(&fixture->detail);
	view__exit(&fixture->view);
	c2c__exit(&fixture->c2c);
	evidence__exit(&fixture->evidence);
	analysis_input__close(&fixture->input);
	notes__exit(&fixture->notes);
	recording__delete(&fixture->recording);
}

static const struct c2c *analyse(struct fixture *fixture)
{
	struct input_options options = { .session.input = recording__write(fixture->recording) };

	fixture->evidence.input = &fixture->input;
	assert_succeeds(analysis_input__open(&fixture->input, &options, &fixture->notes));
	assert_succeeds(c2c__analyse(&fixture->c2c, &fixture->evidence));
	c2c__view(&fixture->c2c, &fixture->view);
	return &fixture->c2c;
}

#define add_hitm(fixture, ...) \
	recording__sample((fixture).recording, .time = 10, .data_source = HITM, __VA_ARGS__)
#define add_file(fixture, ...)                                            \
	recording__mmap((fixture).recording, .time = 1, .length = 0x2000, \
			.path = "/dev/shm/queue", .minor = 5, __VA_ARGS__)

#define assert_line(c2c, rank, expected_address, hitm)                                \
	do {                                                                          \
		assert_int_equal((c2c)->lines.items[rank].address, expected_address); \
		assert_int_equal((c2c)->lines.items[rank].counts.of[C2C_HITM], hitm); \
	} while (0)

static const void *first_cell(const struct section *section, const char *name)
{
	const struct column *column = section->columns;

	while (strcmp(column->name, name) != 0)
		column++;
	return (const char *)section->rows + column->offset;
}

#define COUNT_OF(section, name) (*(const u64 *)first_cell(section, name))
#define TEXT_OF(section, name) (*(const char *const *)first_cell(section, name))

TEST(private_memory_is_one_line_for_each_process)
{
	FIXTURE(test);

	add_file(test, .pid = 1, .start = 0x10000, .inode = 7);
	add_file(test, .pid = 2, .start = 0x10000, .inode = 7);
	add_hitm(test, .pid = 1, .addr = 0x10000);
	add_hitm(test, .pid = 1, .tid = 3, .addr = 0x10008);
	add_hitm(test, .pid = 2, .addr = 0x10000);

	const struct c2c *c2c = analyse(&test);

	assert_int_equal(c2c->lines.count, 2);
	assert_line(c2c, 0, 0x10000, 2);
	assert_line(c2c, 1, 0x10000, 1);
}

TEST(a_shared_object_is_one_line_wherever_it_is_mapped)
{
	FIXTURE(test);

	add_file(test, .pid = 1, .start = 0x50000, .inode = 7, .flags = MAP_SHARED);
	add_file(test, .pid = 2, .start = 0x20000, .inode = 7, .flags = MAP_SHARED,
		 .page_offset = 0x1000);
	add_file(test, .pid = 3, .start = 0x50000, .inode = 8, .flags = MAP_SHARED);
	add_hitm(test, .pid = 1, .addr = 0x51040);
	add_hitm(test, .pid = 2, .addr = 0x20048);
	add_hitm(test, .pid = 3, .addr = 0x51040);

	const struct c2c *c2c = analyse(&test);

	assert_int_equal(c2c->lines.count, 2);
	assert_line(c2c, 0, 0x20040, 2);
	assert_line(c2c, 1, 0x51040, 1);
}

TEST(the_kernel_shares_its_own_lines_and_joins_those_of_a_process)
{
	FIXTURE(test);

	for (u32 pid = 1; pid <= 3; pid++)
		add_hitm(test, .pid = pid, .cpumode = PERF_RECORD_MISC_KERNEL, .addr = KERNEL_DATA);
	add_hitm(test, .pid = 1, .cpumode = PERF_RECORD_MISC_KERNEL, .addr = 0x1000);
	add_hitm(test, .pid = 1, .addr = 0x1000);

	const struct c2c *c2c = analyse(&test);

	assert_int_equal(c2c->lines.count, 2);
	assert_line(c2c, 0, KERNEL_DATA, 3);
	assert_line(c2c, 1, 0x1000, 2);
}

TEST(a_line_below_a_thousandth_is_counted_but_not_shown)
{
	FIXTURE(test);

	for (int i = 0; i < 1997; i++)
		add_hitm(test, .pid = 1, .addr = 0x1000);
	add_hitm(test, .pid = 1, .addr = 0x2000);
	add_hitm(test, .pid = 1, .addr = 0x2000);
	add_hitm(test, .pid = 1, .addr = 0x3000);
	recording__sample(test.recording, .pid = 1, .addr = 0x3008, .data_source = LOAD_FROM(L1));
	recording__sample(test.recording, .pid = 1, .addr = 0x4000, .data_source = LOAD_FROM(L1));

	const struct c2c *c2c = analyse(&test);

	assert_int_equal(c2c->lines.count, 2);
	assert_int_equal(c2c->shared_lines.count, 3);
	assert_int_equal(c2c->on_shared_lines.of[C2C_L1_HIT], 1);
	assert_int_equal(c2c->totals.of[C2C_L1_HIT], 2);
}

TEST(a_site_counts_distinct_cpus_and_physical_addresses)
{
	FIXTURE(test);

	recording__node(test.recording, .node = 0, .cpus = "0-1", .memory_blocks = 1);
	recording__node(test.recording, .node = 1, .cpus = "2-3", .memory_blocks = 2);
	for (u32 i = 0; i < 6; i++)
		add_hitm(test, .pid = 1, .addr = 0x1008, .cpu = i % 3, .weight = 100 + 20 * i,
			 .physical_address = 8 + i % 2 * GIGABYTE);
	analyse(&test);

	const struct section *lines = view__section(&test.view, "lines");

	assert_int_equal(COUNT_OF(lines, "physical_addresses"), 2);
	assert_string_equal(TEXT_OF(lines, "memory_nodes"), "0-1");
	assert_succeeds(lines->open(lines->context, lines->rows, &test.detail));

	const struct section *offsets = view__section(&test.detail, "offsets");

	assert_int_equal(offsets->row_count, 1);
	assert_int_equal(COUNT_OF(offsets, "offset"), 8);
	assert_int_equal(COUNT_OF(offsets, "cpus"), 3);
	assert_int_equal(COUNT_OF(offsets, "local_hitm_cycles"), 150);
	assert_string_equal(TEXT_OF(offsets, "cpu_nodes"), "0 1");
}

TEST(a_shared_line_is_as_long_as_the_recording_says)
{
	FIXTURE(test);

	recording__number(test.recording, FEATURE_CACHE_LINE_SIZE, 128, sizeof(u32));
	add_hitm(test, .pid = 1, .addr = 0x1000);
	add_hitm(test, .pid = 1, .addr = 0x1078);
	analyse(&test);
	assert_line(&test.c2c, 0, 0x1000, 2);
}

TEST(equal_physical_addresses_are_one_line_while_their_times_overlap)
{
	FIXTURE(test);

	add_hitm(test, .pid = 1, .addr = 0x5000, .physical_address = GIGABYTE);
	add_hitm(test, .pid = 2, .addr = 0x3008, .physical_address = GIGABYTE + 8);
	recording__sample(test.recording, .pid = 3, .time = 10, .addr = 0x7010,
			  .physical_address = GIGABYTE + 16, .data_source = PERF_MEM_S(OP, STORE));
	recording__sample(test.recording, .pid = 4, .time = 99, .addr = 0x9000,
			  .physical_address = GIGABYTE, .data_source = HITM);

	const struct c2c *c2c = analyse(&test);

	assert_int_equal(c2c->shared_lines.count, 2);
	assert_line(c2c, 0, 0x3000, 2);
	assert_int_equal(c2c->lines.items[0].counts.of[C2C_STORES], 1);
	assert_line(c2c, 1, 0x9000, 1);
}

TEST(arm64_ranks_by_peer_snoops)
{
	FIXTURE(test);

	recording__string(test.recording, FEATURE_ARCH, "aarch64");
	add_hitm(test, .pid = 1, .addr = 0x1000);
	recording__sample(test.recording, .pid = 1, .addr = 0x2000,
			  .data_source = LOAD_FROM(L2) | PERF_MEM_S(SNOOPX, PEER));
	assert_int_equal(analyse(&test)->lines.count, 1);
	assert_line(&test.c2c, 0, 0x2000, 0);
}

TEST(uses_keep_the_line_size_when_the_tables_double_it)
{
	FIXTURE(test);

	test.c2c.options.double_lines = true;
	add_hitm(test, .pid = 1, .addr = 0x1008);
	add_hitm(test, .pid = 1, .addr = 0x1048);

	const struct uses_entry *uses = analyse(&test)->evidence->uses.entries.items;

	assert_line(&test.c2c, 0, 0x1000, 2);
	assert_int_equal(map__count(&test.evidence.uses), 2);
	assert_int_not_equal(uses[0].key.line, uses[1].key.line);
	assert_int_equal(uses[1].key.offset, 8);
	assert_int_equal(uses[1].value.stalls, 1);
}

TEST(call_chains_run_from_the_kernel_into_user_space)
{
	FIXTURE(test);
	AUTO_VIEW behind = { 0 };

	test.c2c.options.call_chains = true;
	add_file(test, .pid = 1, .start = 0x10000);
	for (u64 i = 0; i < 3; i++)
		add_hitm(test, .pid = 1, .addr = 0x1000, .cpumode = PERF_RECORD_MISC_KERNEL,
			 .callchain = WORDS(PERF_CONTEXT_KERNEL, KERNEL_DATA, PERF_CONTEXT_USER,
					    0x10010, i ? 0x10021 : 0x10031));
	analyse(&test);

	const struct section *lines = view__section(&test.view, "lines");

	assert_succeeds(lines->open(lines->context, lines->rows, &test.detail));

	const struct section *offsets = view__section(&test.detail, "offsets");

	assert_succeeds(offsets->open(offsets->context, offsets->rows, &behind));

	const struct section *chains = view__section(&behind, "call_chains");

	assert_int_equal(chains->row_count, 2);
	assert_int_equal(COUNT_OF(chains, "samples"), 2);
	assert_string_equal(TEXT_OF(chains, "frames"),
			    "0xffff888000001000 <- queue+0x10 <- queue+0x21");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_physical_addresses_are_one_line_while_their_times_overlap),
		cmocka_unit_test(arm64_ranks_by_peer_snoops),
		cmocka_unit_test(uses_keep_the_line_size_when_the_tables_double_it),
		cmocka_unit_test(call_chains_run_from_the_kernel_into_user_space),
		cmocka_unit_test(private_memory_is_one_line_for_each_process),
		cmocka_unit_test(a_shared_object_is_one_line_wherever_it_is_mapped),
		cmocka_unit_test(the_kernel_shares_its_own_lines_and_joins_those_of_a_process),
		cmocka_unit_test(a_line_below_a_thousandth_is_counted_but_not_shown),
		cmocka_unit_test(a_site_counts_distinct_cpus_and_physical_addresses),
		cmocka_unit_test(a_shared_line_is_as_long_as_the_recording_says),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
