// SPDX-License-Identifier: GPL-2.0-only
#include "record/redactor.h"

#include <sys/mman.h>

#include "data/c2c_events.h"
#include "tests/unit/data/reading.h"

enum {
	PID = 7,
	CHILD = 8,
	OUTSIDER = 9,
};

#define KEY 0x9e3779b97f4a7c15
#define COPIES (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CALLCHAIN)

/* Passes a built recording of one event through a redactor, as the recorder would. */
struct redaction {
	struct reading reading;
	struct event event;
	event_list events;
	struct recorded_threads threads;
	struct redactor redactor;
};

static void redaction__exit(struct redaction *redaction)
{
	redactor__exit(&redaction->redactor);
	recorded_threads__exit(&redaction->threads);
	reading__exit(&redaction->reading);
}

#define AUTO_REDACTION GUARD(redaction__exit) struct redaction

static void redaction__start(struct redaction *redaction, struct recording *recording)
{
	reading__open(&redaction->reading, recording);

	const struct evlist *evlist = &redaction->reading.data->evlist;

	redaction->event.attr = evlist->evsels.items[0]->attr;
	redaction->events = (event_list){ &redaction->event, 1, 1 };
	redaction->threads.follows_forks = true;
	redactor__init(&redaction->redactor, &redaction->events, evlist, &redaction->threads);
}

static struct sample redaction__next_sample(struct redaction *redaction)
{
	const struct evlist *evlist = &redaction->reading.data->evlist;
	struct record *record = &redaction->reading.record;
	struct sample sample;

	while (record_reader__next(&redaction->reading.reader, record) &&
	       record->type != PERF_RECORD_SAMPLE) {
		u64 time = stamp__of_record(evlist, record).time;

		recorded_threads__note(&redaction->threads, record, time);
		redactor__note(&redaction->redactor, record, time);
	}
	redactor__redact(&redaction->redactor, record);
	assert_true(sample__decode(&sample, evlist, record));
	return sample;
}

TEST(a_timer_keeps_addresses_and_indices_but_no_keys_even_without_a_stack)
{
	static const struct {
		u64 value;
		bool is_kept;
	} cases[] = {
		{ 0, true },
		{ 500000, true }, /* an index into the larger mapping */
		{ (u64)-500000, true },
		{ 0x20000010, true },	  /* in the heap of a program that is no PIE */
		{ 0x555555555560, true }, /* an address that reads as text */
		{ 0x7f0012345600, true }, /* in a block that mremap() has moved */
		{ KEY, false },
		{ 0x9e3779b9, false },
		{ 0xffffffff9e3779b9, false },
		{ 0x3332316e6970, false }, /* "pin123" */
	};
	AUTO_RECORDING *recording = recording__new();
	AUTO_REDACTION redaction = { .event.keeps = KEEP_OPERANDS };

	recording__event(recording, .attr = { .sample_type = USUAL_FIELDS | PERF_SAMPLE_REGS_USER |
							     PERF_SAMPLE_REGS_INTR,
					      .sample_regs_user = 1,
					      .sample_regs_intr = 1 });
	recording__mmap(recording, .pid = PID, .start = 0x20000000, .length = 0x1000,
			.path = "[heap]", .protection = PROT_WRITE);
	recording__mmap(recording, .pid = PID, .start = 0x555555555000, .length = 1 << 20,
			.path = "//anon", .protection = PROT_READ);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		recording__sample(recording, .pid = PID, .time = 1,
				  .user_registers = WORDS(cases[i].value),
				  .interrupt_registers = WORDS(cases[i].value));
	recording__sample(recording, .pid = PID, .time = 1, .cpumode = PERF_RECORD_MISC_KERNEL,
			  .user_registers = WORDS(KEY),
			  .interrupt_registers = WORDS(0xff11000000f5f118));
	redaction__start(&redaction, recording);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sample sample = redaction__next_sample(&redaction);
		u64 expected = cases[i].is_kept ? cases[i].value : REDACTED_WORD;

		assert_int_equal(sample.user_registers.values[0], expected);
		assert_int_equal(sample.interrupt_registers.values[0], expected);
	}

	struct sample in_kernel = redaction__next_sample(&redaction);

	assert_int_equal(in_kernel.user_registers.values[0], REDACTED_WORD);
	assert_int_equal(in_kernel.interrupt_registers.values[0], 0xff11000000f5f118);
}

TEST(nothing_is_kept_of_a_waker_that_is_not_recorded_even_with_whole_stacks)
{
	static const struct {
		u32 pid, tid;
		u64 time;
		bool is_kept;
	} wakers[] = {
		{ PID, PID, 50, true },
		{ PID, 70, 50, true }, /* a thread whose fork was lost */
		{ CHILD, CHILD, 25, true },
		{ CHILD, CHILD, 35, false }, /* it has executed a setuid program */
		{ OUTSIDER, OUTSIDER, 50, false },
	};
	const u64 stack[] = { KEY, KEY };
	AUTO_RECORDING *recording = recording__new();
	AUTO_REDACTION redaction = { .event = { .system = "sched",
						.stacks.method = STACKS_SNAPSHOT } };

	recording__event(recording, .attr = { .sample_type = USUAL_FIELDS | COPIES,
					      .sample_regs_user = 1,
					      .sample_stack_user = sizeof(stack) });
	recording__comm(recording, .pid = PID, .time = 10, .name = "own", .is_exec = true);
	recording__exit(recording, .pid = CHILD, .parent_pid = PID, .time = 30);
	recording__fork(recording, .pid = CHILD, .parent_pid = PID, .time = 20);
	for (size_t i = 0; i < ARRAY_SIZE(wakers); i++)
		recording__sample(recording, .pid = wakers[i].pid, .tid = wakers[i].tid,
				  .time = wakers[i].time,
				  .callchain =
					  WORDS(PERF_CONTEXT_KERNEL, 1, PERF_CONTEXT_USER, KEY),
				  .user_registers = WORDS(KEY), .user_stack = BYTES_OF(stack));
	redaction__start(&redaction, recording);

	for (size_t i = 0; i < ARRAY_SIZE(wakers); i++) {
		struct sample sample = redaction__next_sample(&redaction);
		const struct record *record = &redaction.reading.record;

		assert_int_equal(memmem(record->bytes, record->size, stack, sizeof(u64)) != NULL,
				 wakers[i].is_kept);
		assert_int_equal(cursor__left(&sample.user_stack),
				 wakers[i].is_kept * sizeof(stack));
		assert_int_equal(sample.callchain.words[1], 1);
	}
}

TEST(a_large_index_is_kept_only_beside_a_pointer_into_a_mapping_that_large)
{
	const u64 huge = 0x7f0000000000, word = 0xf00dcafe;
	AUTO_RECORDING *recording = recording__new();
	AUTO_REDACTION redaction = { .event.keeps = KEEP_OPERANDS };

	recording__event(recording, .attr = { .sample_type = USUAL_FIELDS | PERF_SAMPLE_REGS_USER,
					      .sample_regs_user = 3 });
	recording__mmap(recording, .pid = PID, .start = huge, .length = 1ULL << 32,
			.path = "//anon", .protection = PROT_READ);
	recording__sample(recording, .pid = PID, .time = 1, .user_registers = WORDS(word, 1));
	recording__sample(recording, .pid = PID, .time = 1, .user_registers = WORDS(word, huge));
	redaction__start(&redaction, recording);
	assert_int_equal(redaction__next_sample(&redaction).user_registers.values[0],
			 REDACTED_WORD);
	assert_int_equal(redaction__next_sample(&redaction).user_registers.values[0], word);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_large_index_is_kept_only_beside_a_pointer_into_a_mapping_that_large),
		cmocka_unit_test(
			a_timer_keeps_addresses_and_indices_but_no_keys_even_without_a_stack),
		cmocka_unit_test(
			nothing_is_kept_of_a_waker_that_is_not_recorded_even_with_whole_stacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
