// SPDX-License-Identifier: GPL-2.0-only
/* Verdicts on synthetic evidence, in which two threads on two CPUs use lines in a given way. */
#include "c2c/classifier.h"

#include "tests/unit/support/opened.h"

enum {
	FIRST = 1,
	SECOND = 2,
	SAMPLES = 4000,
	PERIOD_NS = 250000,
	DRIFT_NS = 1250,
	TASKS = 8,
};

enum how {
	READS,
	WRITES,
	ATOMIC,
};

struct touch {
	u32 tid;
	u16 offset;
	enum how how;
};

struct scene {
	struct touch touches[6]; /* each sample is one of its thread's */
	u32 lines;		 /* over which the samples are scattered; else 1 */
	u16 random_bytes;	 /* each sample goes up to so much further on */
	u64 sweep_ns;	/* in place of chance, the threads sweep the lines half a sweep apart */
	u64 task_ns;	/* the threads change tasks so often, and never have the same */
	u16 task_bytes; /* between the tasks' data */
	bool is_repeated;
	bool is_in_turn; /* the second thread starts when the first has ended */
	bool is_on_one_cpu;
	bool is_hardware;
};

static u64 address_of(const struct scene *scene, const struct touch *touch, u64 time, u64 *seed)
{
	u64 line = seed__draw(seed, scene->lines ?: 1);
	u64 address = touch->offset + 8 * seed__draw(seed, scene->random_bytes / 8 + 1);

	if (scene->sweep_ns && scene->lines)
		line = (time * scene->lines / scene->sweep_ns + touch->tid * scene->lines / 2) %
		       scene->lines;
	if (scene->task_ns)
		address += (time / scene->task_ns + touch->tid) % TASKS * scene->task_bytes;
	return line * 64 + address;
}

static void add_sample(struct evidence *evidence, const struct scene *scene, u32 tid, u64 time,
		       u64 *seed)
{
	const struct touch *touch;

	do
		touch = &scene->touches[seed__draw(seed, ARRAY_SIZE(scene->touches))];
	while (touch->tid != tid);

	const struct task *task = machine__task_at(evidence->input->session->machine, tid, 0);
	u64 address = address_of(scene, touch, time, seed);
	const struct use_key key = { NULL,     (u64)(touch - scene->touches),
				     0,	       (u32)(address / 64),
				     task->id, address % 64,
				     8 };
	byte_set bytes = byte_set__of(key.offset, key.size);

	use__add(uses__at(&evidence->uses, key),
		 &(struct use){ .address = address,
				.time = time,
				.observations = 1,
				.writes = touch->how != READS,
				.cost = 1,
				.is_atomic = touch->how == ATOMIC });
	vector__push(&evidence->line_samples,
		     (struct line_sample){ bytes, touch->how == READS ? 0 : bytes, time, key.line,
					   task->thread, scene->is_on_one_cpu ? 0 : tid,
					   .is_parallel = !scene->is_in_turn, .has_cost = true,
					   .is_repeated = scene->is_repeated });
	evidence->total_cost++;
}

/* A letter for each conflict: f or t, in capitals for an array. No use may be in two of them. */
static void assert_scene(const char *expected, struct scene scene)
{
	AUTO_RECORDING *recording = recording__new();
	AUTO_STRBUF verdicts = { 0 };
	double charged = 0;
	u64 seed = 1;

	recording__event(recording, .name = "cpu-clock");
	recording__comm(recording, .pid = FIRST, .name = "first");
	recording__comm(recording, .pid = FIRST, .tid = SECOND, .name = "second");
	OPEN_SESSION(session, recording, 1);
	GUARD(evidence__exit)
	struct evidence evidence = { session_input, 64, .period_ns = PERIOD_NS,
				     .is_timed = !scene.is_hardware };
	GUARD(classifier__exit) struct classifier classifier;

	for (u64 i = 1; i <= SAMPLES; i++) {
		add_sample(&evidence, &scene, FIRST, i * PERIOD_NS, &seed);
		add_sample(&evidence, &scene, SECOND,
			   (i + (scene.is_in_turn ? SAMPLES : 0)) * (PERIOD_NS + DRIFT_NS), &seed);
	}
	evidence__sort_line_samples(&evidence);
	classifier__init(&classifier, &evidence);
	vector__for_each(conflict, &classifier.conflicts) {
		strbuf__repeat(&verdicts, "ftFT"[conflict->verdict + 2 * conflict->is_array], 1);
		vector__for_each(charge, &conflict->charges)
			charged += charge->share * (double)charge->use->use->cost;
	}
	if (strcmp(strbuf__text(&verdicts), expected) != 0)
		fail_msg("\"%s\", not \"%s\", on %u lines with tasks of %" PRIu64 " ns",
			 strbuf__text(&verdicts), expected, scene.lines, scene.task_ns);
	assert_between(charged, *expected ? evidence.total_cost * 8 / 10 : 0, evidence.total_cost);
}

#define assert_verdicts(expected, ...) assert_scene(expected, (struct scene){ __VA_ARGS__ })
#define OWN_BYTES                         \
	{                                 \
		{ FIRST, 0, ATOMIC },     \
		{                         \
			SECOND, 8, ATOMIC \
		}                         \
	}
#define SAME_BYTES                        \
	{                                 \
		{ FIRST, 0, ATOMIC },     \
		{                         \
			SECOND, 0, ATOMIC \
		}                         \
	}

TEST(writers_of_different_bytes_share_falsely_but_only_at_the_same_time)
{
	assert_verdicts("f", OWN_BYTES, .lines = 1);
	assert_verdicts("", OWN_BYTES, .is_in_turn = true);
	assert_verdicts("", OWN_BYTES, .is_on_one_cpu = true);
	assert_verdicts("f", OWN_BYTES, .is_hardware = true);
}

TEST(a_reader_of_other_bytes_shares_falsely_and_of_the_same_truly)
{
	assert_verdicts("f", { { FIRST, 0, WRITES }, { SECOND, 8, READS } }, .lines = 1);
	assert_verdicts("t", { { FIRST, 0, WRITES }, { SECOND, 0, READS } }, .lines = 1);
	assert_verdicts("", { { FIRST, 0, READS }, { SECOND, 8, READS } }, .lines = 1);
}

TEST(a_lock_and_the_data_beside_it_are_shared_truly)
{
	assert_verdicts("t",
			{ { FIRST, 0, ATOMIC },
			  { FIRST, 40, WRITES },
			  { SECOND, 0, ATOMIC },
			  { SECOND, 40, WRITES } },
			.lines = 1);
}

TEST(a_ring_buffers_indices_go_by_who_writes_them)
{
	assert_verdicts("f",
			{ { FIRST, 0, WRITES },
			  { FIRST, 8, READS },
			  { SECOND, 8, WRITES },
			  { SECOND, 0, READS } },
			.lines = 1);
}

TEST(one_line_can_have_both_kinds_with_each_use_in_one)
{
	assert_verdicts("ft",
			{ { FIRST, 0, ATOMIC },
			  { FIRST, 16, ATOMIC },
			  { SECOND, 8, ATOMIC },
			  { SECOND, 16, ATOMIC } },
			.lines = 1);
}

/* Each task goes straight from one thread to the other, which is the hardest case. */
TEST(tasks_that_move_between_threads_are_judged_by_what_runs_at_once)
{
	for (u64 ns = 310007; ns < 50000000; ns *= 3) {
		assert_verdicts("f", SAME_BYTES, .task_ns = ns, .task_bytes = 8);
		assert_verdicts("", SAME_BYTES, .task_ns = ns, .task_bytes = 64);
	}
	assert_verdicts("f", SAME_BYTES, .task_ns = 3100007, .task_bytes = 8, .is_hardware = true);
	assert_verdicts("", SAME_BYTES, .task_ns = 7000, .task_bytes = 64, .is_repeated = true);
}

TEST(interleaved_elements_are_one_conflict_and_a_buffer_that_is_passed_on_is_none)
{
	assert_verdicts("F", OWN_BYTES, .lines = 2000);
	assert_verdicts("F", OWN_BYTES, .lines = 100000);
	assert_verdicts("", OWN_BYTES, .lines = 2000, .is_in_turn = true);
	assert_verdicts("", { { FIRST, 0, WRITES }, { SECOND, 0, READS } }, .lines = 2000,
			.random_bytes = 56);
	assert_verdicts("T", SAME_BYTES, .lines = 2000, .random_bytes = 56);
}

TEST(threads_that_keep_apart_in_an_array_share_nothing)
{
	assert_verdicts("", OWN_BYTES, .lines = 256, .sweep_ns = 900000000);
	assert_verdicts("", OWN_BYTES, .lines = 256, .sweep_ns = 23456789);
	assert_verdicts("", OWN_BYTES, .lines = 100000, .sweep_ns = 23456789);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			writers_of_different_bytes_share_falsely_but_only_at_the_same_time),
		cmocka_unit_test(a_reader_of_other_bytes_shares_falsely_and_of_the_same_truly),
		cmocka_unit_test(a_lock_and_the_data_beside_it_are_shared_truly),
		cmocka_unit_test(a_ring_buffers_indices_go_by_who_writes_them),
		cmocka_unit_test(one_line_can_have_both_kinds_with_each_use_in_one),
		cmocka_unit_test(tasks_that_move_between_threads_are_judged_by_what_runs_at_once),
		cmocka_unit_test(
			interleaved_elements_are_one_conflict_and_a_buffer_that_is_passed_on_is_none),
		cmocka_unit_test(threads_that_keep_apart_in_an_array_share_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
