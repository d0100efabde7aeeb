// SPDX-License-Identifier: GPL-2.0-only
/* Sharing that lasts for a small part of a synthetic recording, which is too long to keep whole. */
#include "c2c/analysis.h"
#include "tests/unit/support/assembled.h"
#include "tests/unit/support/opened.h"

#define HITM                                                                 \
	(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3) | \
	 PERF_MEM_S(SNOOP, HITM))

enum {
	PID = 7,
	PERIOD_NS = 250000,
	TICKS = 140000, /* Two threads then fill three stretches. */
	TEXT = 0x400000,
	PAIR = 0x10000000,
	ELSEWHERE = 0x20000000,
	PERF_REGISTER_DI = 5,
};

/* Returns a letter for each finding, f or t, and its share in whole percent. */
static char *describe(const struct c2c_analysis *analysis)
{
	AUTO_STRBUF text = { 0 };

	vector__for_each(finding, &analysis->findings.list)
		strbuf__printf(&text, "%s%c%.0f", text.length ? " " : "", "ft"[finding->kind],
			       finding -> percent);
	return xstrdup(strbuf__text(&text));
}

static void assert_findings(struct recording *recording, const char *expected)
{
	OPEN_INPUT(input, recording, 2, NULL);
	AUTO_C2C_ANALYSIS analysis = { 0 };

	assert_succeeds(c2c_analysis__run(&analysis, input, &(struct c2c_options){ 0 }));

	AUTO_FREE char *found = describe(&analysis);

	assert_string_equal(found, expected);
	assert_true(coverage__percent(&analysis.evidence.coverage) == 100);
}

/* What the threads do before and after they update the pair at the same time. */
enum background {
	OWN_LINES,
	PAIR_IN_TURN, /* The first thread has the pair before, and the second one afterwards. */
	PAIR_SET_UP,  /* The first thread has the pair long before, in other code. */
};

static u64 address_of_mark(struct assembled *code, const char *name)
{
	u64 address = assembled__mark(code, name);

	vector__for_each(segment, &code->binary.segments) {
		if (address - segment->address < segment->size)
			return TEXT + segment->offset + address - segment->address;
	}
	return 0;
}

/* The threads share from @from to @to, in thousandths of the run. */
static void assert_timer_finds(const char *expected, u64 from, u64 to, enum background background)
{
	GUARD(assembled__exit) struct assembled code;

	assembled__init(&code, X86_64,
			"lock incq (%rdi); mark work; ret; lock incq (%rdi); mark set_up; ret");

	AUTO_RECORDING *recording = recording__new();
	u64 work = address_of_mark(&code, "work"), set_up = address_of_mark(&code, "set_up");

	recording__event(recording, .name = "cpu-clock", .attr.type = PERF_TYPE_SOFTWARE,
			 .attr.sample_type = USUAL_FIELDS | PERF_SAMPLE_REGS_USER,
			 .attr.sample_regs_user = 1 << PERF_REGISTER_DI);
	recording__string(recording, FEATURE_ARCH, "x86_64");
	recording__mmap(recording, .pid = PID, .start = TEXT, .length = 0x10000, .path = code.path);
	for (u64 tick = 0; tick < TICKS; tick++) {
		bool is_before = tick < from * TICKS / 1000, is_after = tick >= to * TICKS / 1000;
		bool sets_up = background == PAIR_SET_UP && tick < from * TICKS / 2000;
		bool is_in_turn = background == PAIR_IN_TURN;
		const bool has_pair[] = { sets_up || (!is_after && (!is_before || is_in_turn)),
					  !is_before && (!is_after || is_in_turn) };

		for (u32 cpu = 0; cpu < 2; cpu++)
			recording__sample(recording, .pid = PID, .tid = PID + cpu, .cpu = cpu,
					  .time = (1 + tick) * PERIOD_NS + cpu * PERIOD_NS / 8,
					  .ip = sets_up ? set_up : work, .period = PERIOD_NS,
					  .user_registers =
						  WORDS(has_pair[cpu] ? PAIR + 8 * cpu
								      : ELSEWHERE + 64 * cpu));
	}
	assert_findings(recording, expected);
}

TEST(a_timer_finds_brief_sharing_wherever_it_lies)
{
	assert_timer_finds("f2", 100, 120, OWN_LINES);
	assert_timer_finds("f4", 310, 350,
			   OWN_LINES); /* This spans the end of the first stretch. */
	assert_timer_finds("f2", 980, 1000, OWN_LINES);
}

TEST(sharing_in_every_stretch_is_one_finding_and_in_none_is_none)
{
	assert_timer_finds("f100", 0, 1000, OWN_LINES);
	assert_timer_finds("", 0, 0, OWN_LINES);
}

TEST(other_use_of_the_line_does_not_hide_brief_sharing)
{
	assert_timer_finds("f1", 500, 514, PAIR_IN_TURN);
	assert_timer_finds("", 500, 500, PAIR_IN_TURN);
	assert_timer_finds("f4", 280, 320, PAIR_SET_UP);
}

static struct recording *new_hardware_recording(void)
{
	struct recording *recording = recording__new();

	recording__event(recording, .attr.sample_type =
					    USUAL_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
	recording__comm(recording, .pid = PID, .name = "program");
	return recording;
}

static void add_hitms(struct recording *recording, u64 time, u64 first, u64 second)
{
	recording__sample(recording, .pid = PID, .time = time, .ip = first, .addr = first,
			  .data_source = HITM);
	recording__sample(recording, .pid = PID, .tid = PID + 1, .cpu = 1, .time = time + 1000,
			  .ip = second, .addr = second, .data_source = HITM);
}

TEST(hardware_samples_show_brief_sharing_wherever_it_lies)
{
	for (u64 start = 1000; start < 40000; start += 9000) {
		AUTO_RECORDING *recording = new_hardware_recording();

		for (u64 tick = 1; tick <= 40000; tick++) {
			if (tick >= start && tick < start + 800)
				add_hitms(recording, tick * PERIOD_NS, PAIR, PAIR + 8);
			else
				add_hitms(recording, tick * PERIOD_NS, ELSEWHERE, ELSEWHERE);
		}
		assert_findings(recording, "t98 f2");
	}
}

TEST(hitms_on_more_lines_than_can_be_tested_count_against_the_coverage)
{
	AUTO_RECORDING *recording = new_hardware_recording();

	for (u64 line = 1; line <= 10000; line++)
		recording__sample(recording, .pid = PID, .time = line * PERIOD_NS,
				  .addr = ELSEWHERE + 64 * line, .data_source = HITM);

	OPEN_INPUT(input, recording, 2, NULL);
	AUTO_C2C_ANALYSIS analysis = { 0 };

	assert_succeeds(c2c_analysis__run(&analysis, input, &(struct c2c_options){ 0 }));
	assert_true(coverage__percent(&analysis.evidence.coverage) == 80);

	GUARD(outcome__free) struct error *gate = c2c_analysis__check_limit(&analysis, 100);

	assert_non_null(gate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_timer_finds_brief_sharing_wherever_it_lies),
		cmocka_unit_test(sharing_in_every_stretch_is_one_finding_and_in_none_is_none),
		cmocka_unit_test(other_use_of_the_line_does_not_hide_brief_sharing),
		cmocka_unit_test(hardware_samples_show_brief_sharing_wherever_it_lies),
		cmocka_unit_test(hitms_on_more_lines_than_can_be_tested_count_against_the_coverage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
