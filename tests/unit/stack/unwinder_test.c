// SPDX-License-Identifier: GPL-2.0-only
/* Synthetic stacks over tests/workloads/stacks.S, which clang assembles for each architecture. */
#include "stack/unwinder.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stack/walker.h"
#include "symbol/binary.h"
#include "tests/unit/support/opened.h"

enum {
	PID = 7,
	TEXT = 0x400000,
	STACK = 0x7000000,
	STACK_WORDS = 12,
	MOST_FRAMES = 64,
};

struct target {
	const char *flags, *arch;
	u8 word_size;
	u8 fp, sp, pc; /* by perf's numbers, in rising order */
	u64 signature;
	bool hides_signals; /* .debug_frame can't mark their frames */
};

struct fixture {
	const struct target *target;
	char path[32];
	struct recording *recording;
	struct opened opened;
	struct resolver resolver;
	struct unwinder *unwinder;
	struct dso *dso;
	struct location frames[MOST_FRAMES];
	struct strbuf text;
};

static int set_up(void **state)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));

	*fixture = (struct fixture){ .target = *state,
				     .path = "/tmp/perfline-stacks-XXXXXX",
				     .recording = recording__new(),
				     .opened.notes = NOTES_INIT };
	*state = fixture;
	close(mkstemp(fixture->path));

	AUTO_FREE char *command =
		xasprintf("clang %s -shared -nostdlib -fuse-ld=lld -o %s tests/workloads/stacks.S",
			  fixture->target->flags, fixture->path);

	assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): the words are ours */
	recording__event(fixture->recording, .name = "cpu-clock");
	recording__string(fixture->recording, FEATURE_ARCH, fixture->target->arch);
	recording__mmap(fixture->recording, .pid = PID, .start = TEXT, .length = 0x10000,
			.path = fixture->path);
	recording__mmap(fixture->recording, .pid = PID, .start = STACK, .length = 0x1000,
			.path = "[stack]", .protection = PROT_READ | PROT_WRITE);
	recording__sample(fixture->recording, .pid = PID, .time = 1, .ip = TEXT);
	assert_succeeds(analysis_input__open(
		&fixture->opened.input,
		&(struct input_options){ .session.input = recording__write(fixture->recording) },
		&fixture->opened.notes));

	const struct machine *machine = fixture->opened.input.session->machine;

	resolver__init(&fixture->resolver, machine);
	fixture->unwinder = unwinder__new(&fixture->resolver);
	fixture->dso = resolver__mapping(&fixture->resolver,
					 machine__task_at(machine, PID, 1)->space, TEXT, 1)
			       ->dso;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	unwinder__delete(fixture->unwinder);
	opened__exit(&fixture->opened);
	recording__delete(&fixture->recording);
	strbuf__exit(&fixture->text);
	unlink(fixture->path);
	free(fixture);
	return 0;
}

static u64 mapped(struct fixture *fixture, const char *name, bool at_end)
{
	struct binary *binary = dso__binary(fixture->dso);
	const struct symbol *symbol = symbol_table__named(&binary->symbols, name);

	vector__for_each(segment, &binary->segments) {
		if (symbol->start - segment->address < segment->size)
			return TEXT + segment->offset + (at_end ? symbol->end : symbol->start) -
			       segment->address;
	}
	return 0;
}

#define START(name) mapped(fixture, name, false)
#define END(name) mapped(fixture, name, true)
#define SLOT(index) (STACK + (u64)(index)*fixture->target->word_size)

static size_t unwind_sample(struct fixture *fixture, struct sample *sample)
{
	static const struct evsel evsel = { .attr.sample_type = PERF_SAMPLE_REGS_USER |
								PERF_SAMPLE_STACK_USER };

	sample->stamp = (struct stamp){ .evsel = &evsel, .pid = PID, .tid = PID, .time = 1 };
	return unwinder__user_stack(fixture->unwinder,
				    resolver__task(&fixture->resolver, &sample->stamp), sample,
				    fixture->frames, MOST_FRAMES);
}

static size_t unwind(struct fixture *fixture, u64 pc, u64 fp, const u64 *words, size_t count)
{
	const struct target *target = fixture->target;
	AUTO_FREE u8 *stack = xcalloc(count, target->word_size);
	u64 registers[] = { fp, STACK, pc };
	struct sample sample = {
		.user_registers = { target->word_size == 4 ? PERF_SAMPLE_REGS_ABI_32
							   : PERF_SAMPLE_REGS_ABI_64,
				    1ULL << target->fp | 1ULL << target->sp | 1ULL << target->pc,
				    registers },
		.user_stack = cursor__over(stack, count * target->word_size, false),
	};

	for (size_t i = 0; i < count; i++)
		memcpy(stack + i * target->word_size, &words[i], target->word_size);
	return unwind_sample(fixture, &sample);
}

/* A tail call is marked with "^". */
static const char *describe(struct fixture *fixture, size_t count)
{
	AUTO_FREE source_stack frames = { 0 };
	GUARD(stack_index__exit) struct stack_index known = { 0 };
	struct analysis_input *input = &fixture->opened.input;
	const struct walked_stack walked = { fixture->frames, .depth = count };

	namer__expand_stack(&input->namer, stack_table__add(&input->stacks, &walked, &known),
			    &frames);
	strbuf__truncate(&fixture->text, 0);
	vector__for_each(frame, &frames)
		strbuf__printf(&fixture->text, "%s%s ", frame->is_tail_call ? "^" : "",
			       frame->function ?: "?");
	return fixture->text.bytes;
}

static void unwinds_every_kind_of_frame(void **state)
{
	struct fixture *fixture = *state;
	const u64 words[] = {
		SLOT(2),
		END("realigned") | fixture->target->signature,
		SLOT(5),
		0,
		END("trampoline"),
		START("bare") + fixture->target->hides_signals,
		SLOT(7),
		0,
		0,
		END("outermost"),
		END("leaf"),
	};

	assert_string_equal(
		describe(fixture, unwind(fixture, START("leaf"), SLOT(8), words, 11)),
		"leaf ^second_hop ^first_hop realigned trampoline bare ^imported outermost ");

	/* Each frame is found just when the copy reaches its last word. */
	static const size_t frames_by_words[] = { 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5 };

	for (size_t count = 1; count < ARRAY_SIZE(frames_by_words); count++)
		assert_int_equal(unwind(fixture, START("leaf"), SLOT(8), words, count),
				 frames_by_words[count]);
}

static void never_returns_into_data(void **state)
{
	struct fixture *fixture = *state;
	const u64 words[] = { SLOT(2), SLOT(3), 0, 0 };

	assert_int_equal(unwind(fixture, START("leaf"), SLOT(8), words, ARRAY_SIZE(words)), 1);
}

static void takes_the_user_part_of_a_chain(void **state)
{
	struct fixture *fixture = *state;
	const u64 chain[] = { PERF_CONTEXT_KERNEL, START("bare"), PERF_CONTEXT_USER, START("leaf"),
			      END("realigned") };
	const struct sample sample = {
		.stamp = { .evsel = &(struct evsel){ 0 }, .pid = PID, .tid = PID, .time = 1 },
		.callchain = { chain, ARRAY_SIZE(chain) },
	};
	struct stack_walker *walker =
		stack_walker__new(&fixture->resolver, &fixture->opened.input.stacks);
	struct walked_stack walked =
		stack_walker__walk(walker, resolver__task(&fixture->resolver, &sample.stamp),
				   &sample, STACK_USER_PART, MOST_FRAMES);

	memcpy(fixture->frames, walked.frames, walked.depth * sizeof(*walked.frames));
	stack_walker__delete(walker);
	assert_string_equal(describe(fixture, walked.depth),
			    "leaf ^second_hop ^first_hop realigned ");
}

static void never_loops_on_random_stacks(void **state)
{
	struct fixture *fixture = *state;
	const u64 code[] = { END("leaf"), END("realigned"), END("trampoline"), END("bare") };
	u64 seed = 1, words[STACK_WORDS];

	for (int round = 0; round < 20000; round++) {
		for (size_t i = 0; i < STACK_WORDS; i++)
			words[i] = seed__draw(&seed, 2) ? code[seed__draw(&seed, ARRAY_SIZE(code))]
							: SLOT(seed__draw(&seed, STACK_WORDS + 4)) -
								  SLOT(2) + STACK;
		assert_between(unwind(fixture, code[round % ARRAY_SIZE(code)] - 1,
				      SLOT(seed__draw(&seed, STACK_WORDS)), words, STACK_WORDS),
			       1, 2 * STACK_WORDS);
	}
}

#define ON(target, test)                                                 \
	{                                                                \
#test " on " #target, test, set_up, tear_down, &(target) \
	}
#define ALL_ON(target)                                                                       \
	ON(target, unwinds_every_kind_of_frame), ON(target, takes_the_user_part_of_a_chain), \
		ON(target, never_returns_into_data), ON(target, never_loops_on_random_stacks)

int main(void)
{
	struct target x86_64 = { "--target=x86_64-linux", "x86_64", 8, 6, 7, 8, 0, false };
	struct target debug_frame = {
		"--target=x86_64-linux -DDEBUG_FRAME", "x86_64", 8, 6, 7, 8, 0, true
	};
	struct target x86_32 = { "--target=i386-linux", "x86_64", 4, 6, 7, 8, 0, false };
	struct target arm64 = {
		"--target=aarch64-linux", "aarch64", 8, 29, 31, 32, 0x5aULL << 48, false
	};
	const struct CMUnitTest tests[] = { ALL_ON(x86_64), ALL_ON(debug_frame), ALL_ON(x86_32),
					    ALL_ON(arm64) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
