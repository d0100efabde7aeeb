// SPDX-License-Identifier: GPL-2.0-only
#include "stack/walker.h"

#include "session/deferred_chains.h"
#include "session/scan.h"
#include "tests/unit/support/opened.h"

#define KERNEL_IP 0xffffffff81000010

struct description {
	struct stack_table table;
	struct strbuf text;
};

static void start_worker(void *context, void *walker, struct scan_thread *thread)
{
	*(struct stack_walker **)walker =
		stack_walker__new(&thread->resolver, &((struct description *)context)->table);
}

static void finish_worker(void *context UNUSED, void *walker)
{
	stack_walker__delete(*(struct stack_walker **)walker);
}

/* "k" for each of the kernel's frames, and the offset of each other, after "?" if unmapped. */
static void describe(void *worker, const struct sample *sample, struct scan_thread *thread)
{
	struct stack_walker *walker = *(struct stack_walker **)worker;
	const struct task *task = resolver__task(&thread->resolver, &sample->stamp);
	const struct stack *stack = stack_walker__keep(
		walker, stack_walker__walk(walker, task, sample, STACK_WHOLE, 5));
	AUTO_STRBUF text = { 0 };

	strbuf__repeat(&text, 'k', stack->kernel_depth);
	for (size_t i = stack->kernel_depth; i < stack->depth; i++)
		strbuf__printf(&text, " %s%" PRIx64, stack->frames[i]->location.dso_id ? "" : "?",
			       stack->frames[i]->location.offset);
	strbuf__puts(&text, ";");
	memcpy(scan_thread__queue(thread, sample->stamp.time, text.length), text.bytes,
	       text.length);
}

static struct error *collect(void *context, u64 time UNUSED, const void *bytes, size_t size)
{
	strbuf__add(&((struct description *)context)->text, bytes, size);
	return NULL;
}

static void assert_stacks(struct session *session, const char *expected)
{
	struct description description = { 0 };
	const struct scan_consumer consumer = {
		.context = &description,
		.worker_size = sizeof(struct stack_walker *),
		.start_worker = start_worker,
		.visit_sample = describe,
		.consume = collect,
		.finish_worker = finish_worker,
	};

	stack_table__init(&description.table);
	assert_succeeds(session__scan(session, &consumer));
	assert_string_equal(strbuf__text(&description.text), expected);
	strbuf__exit(&description.text);
	stack_table__exit(&description.table);
}

static struct recording *begin(bool swapped)
{
	struct recording *recording = recording__new(.swapped = swapped);

	recording__event(recording, .attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN);
	recording__mmap(recording, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/a");
	recording__mmap(recording, .pid = 7, .start = 0x2000, .length = 0x1000,
			.page_offset = 0x8000, .path = "/b");
	return recording;
}

static void frames_cross_mappings_up_to_a_hole_or_the_limit(void **state UNUSED)
{
	AUTO_RECORDING *recording = begin(false);

	recording__sample(recording, .pid = 7, .time = 1,
			  .callchain = WORDS(PERF_CONTEXT_USER, 0x1fff, 0x2000, 0x3000, 0xfff,
					     0x1000, 0x1001));
	recording__sample(recording, .pid = 7, .time = 2, .cpumode = PERF_RECORD_MISC_KERNEL,
			  .callchain = WORDS(PERF_CONTEXT_KERNEL, KERNEL_IP, KERNEL_IP,
					     PERF_CONTEXT_USER, 0x1010));
	recording__sample(recording, .pid = 7, .time = 3, .ip = 0x1020);

	/* Without the mapping of the first frame, nothing says that the others are no code. */
	recording__sample(recording, .pid = 7, .time = 4,
			  .callchain = WORDS(PERF_CONTEXT_USER, 0x3000, 0x2000, 0xfff, 0x1000,
					     0x1001, 0x1002));

	OPEN_SESSION(session, recording, 1);
	assert_stacks(session, " fff 8000;kk 10; 20; ?3000 8000 ?fff 0 1;");
}

/* Each frame after the first is one byte into its call. The chain's own callers are not used. */
static void calls_that_the_processor_recorded_are_the_callers(void **state UNUSED)
{
	AUTO_RECORDING *recording = recording__new(.swapped = false);

	recording__event(recording,
			 .attr = { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						  PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
						  PERF_SAMPLE_BRANCH_STACK,
				   .branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK });
	recording__mmap(recording, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/a");
	recording__sample(recording, .pid = 7, .time = 1, .ip = 0x1010,
			  .callchain = WORDS(PERF_CONTEXT_USER, 0x1010, 0x1999),
			  .branches = WORDS(0x1100, 0x1000, 0, 0x1200, 0x10f0, 0));
	recording__sample(recording, .pid = 7, .time = 2, .cpumode = PERF_RECORD_MISC_KERNEL,
			  .callchain =
				  WORDS(PERF_CONTEXT_KERNEL, KERNEL_IP, PERF_CONTEXT_USER, 0x1020),
			  .branches = WORDS(0x1100, 0x1000, 0));
	recording__sample(recording, .pid = 7, .time = 3,
			  .callchain = WORDS(PERF_CONTEXT_USER, 0x1030, 0x1040));

	OPEN_SESSION(session, recording, 1);
	assert_stacks(session, " 10 101 201;k 20 101; 30 40;");
}

static void defer(struct recording *recording, u64 time, u64 cookie)
{
	recording__sample(
		recording, .pid = 7, .time = time, .cpumode = PERF_RECORD_MISC_KERNEL,
		.callchain = WORDS(PERF_CONTEXT_KERNEL, KERNEL_IP, CONTEXT_USER_DEFERRED, cookie));
}

static void complete(struct recording *recording, u64 tid, u64 cookie, u64 count, u64 ip)
{
	recording__record(recording, RECORD_CALLCHAIN_DEFERRED,
			  (struct built_words)WORDS(cookie, count, ip, 0x2004, tid << 32 | tid, 9));
}

static void deferred_chains_join_by_thread_and_cookie_in_any_order(void **state UNUSED)
{
	for (int swapped = 0; swapped < 2; swapped++) {
		AUTO_RECORDING *recording = begin(swapped);

		complete(recording, 7, 0x1102, 2, 0x1020);
		defer(recording, 1, 0x1101);
		defer(recording, 2, 0x1101);
		defer(recording, 3, 0x1102);
		defer(recording, 4, 0x1103);
		complete(recording, 7, 0x1101, 2, 0x1010);
		complete(recording, 8, 0x1103, 2, 0x1030);
		complete(recording, 7, 0x1103, UINT64_MAX, 0x1030);

		OPEN_SESSION(session, recording, 2);
		assert_stacks(session, "k 10 8004;k 10 8004;k 20 8004;k;");
		assert_true(session__has_note(session, "1 damaged call chain"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_cross_mappings_up_to_a_hole_or_the_limit),
		cmocka_unit_test(calls_that_the_processor_recorded_are_the_callers),
		cmocka_unit_test(deferred_chains_join_by_thread_and_cookie_in_any_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
