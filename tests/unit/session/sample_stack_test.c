// SPDX-License-Identifier: GPL-2.0-only
#include "session/sample_stack.h"

#include "session/deferred_chains.h"
#include "session/scan.h"
#include "tests/unit/support/opened.h"

#define KERNEL_IP 0xffffffff81000010

struct teller {
	struct resolver resolver;
	struct stack_walker *walker;
};

struct story {
	struct session *session;
	struct strbuf text;
};

static void teller__start(void *context, void *worker)
{
	const struct story *story = context;
	struct teller *teller = worker;

	resolver__init(&teller->resolver, story->session->machine);
	teller->walker = stack_walker__new(&teller->resolver);
}

static void teller__finish(void *context UNUSED, void *worker)
{
	stack_walker__delete(((struct teller *)worker)->walker);
}

/* "k" for each of the kernel's frames, and the offset of each other, after "?" if unmapped. */
static void tell(void *worker, const struct sample *sample, struct digest *digest)
{
	struct teller *teller = worker;
	struct sample_stack stack = stack_walker__walk(
		teller->walker, resolver__task(&teller->resolver, &sample->stamp), sample, 5);
	AUTO_STRBUF text = { 0 };

	strbuf__repeat(&text, 'k', stack.kernel_count);
	for (size_t i = stack.kernel_count; i < stack.count; i++)
		strbuf__printf(&text, " %s%" PRIx64, stack.frames[i].dso_id ? "" : "?",
			       stack.frames[i].offset);
	strbuf__puts(&text, ";");
	memcpy(digest__add(digest, sample->stamp.time, text.length), text.bytes, text.length);
}

static struct error *collect(void *context, u64 time UNUSED, const void *bytes, size_t size)
{
	strbuf__add(&((struct story *)context)->text, bytes, size);
	return NULL;
}

static void assert_stacks(struct session *session, const char *expected)
{
	struct story story = { .session = session };
	const struct scan_workers workers = { &story, sizeof(struct teller), teller__start,
					      teller__finish };

	assert_succeeds(
		session__scan_in_order(session, &workers, &(struct scan_stages){ tell, collect }));
	assert_string_equal(strbuf__text(&story.text), expected);
	strbuf__exit(&story.text);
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
		cmocka_unit_test(deferred_chains_join_by_thread_and_cookie_in_any_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
