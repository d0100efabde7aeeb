// SPDX-License-Identifier: GPL-2.0-only
/* Verdicts on synthetic evidence, in which two threads use lines in a given way. */
#include "c2c/classifier.h"

#include "tests/unit/support/opened.h"

enum {
	FIRST = 1,
	SECOND = 2,
	SAMPLES = 1000,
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
	struct touch touches[6];
	u32 lines;	  /* over which the samples are scattered; else 1 */
	u16 random_bytes; /* each sample goes up to so much further on */
	u32 overlap;	  /* percent of the samples */
	bool is_hardware;
};

static void add_sample(struct evidence *evidence, const struct scene *scene, size_t i, u64 *seed)
{
	const struct touch *touch = &scene->touches[i];
	u32 task = machine__task_at(evidence->input->session->machine, touch->tid, 0)->id;
	u32 other =
		machine__task_at(evidence->input->session->machine, FIRST + SECOND - touch->tid, 0)
			->id;
	u32 line = seed__draw(seed, scene->lines ?: 1);
	u16 offset = (u16)(touch->offset + 8 * seed__draw(seed, scene->random_bytes / 8 + 1));
	bool overlaps = seed__draw(seed, 100) < scene->overlap;

	use__add(uses__at(&evidence->uses, (struct use_key){ i, 0, line, task, offset, 8 }),
		 &(struct use){ .observations = 1,
				.writes = touch->how != READS,
				.cost = 1,
				.is_atomic = touch->how == ATOMIC });
	evidence->total_cost++;
	++*line_overlaps__at(&evidence->line_overlaps, (struct thread_pair){ line, task, task });
	*line_overlaps__at(&evidence->line_overlaps, (struct thread_pair){ line, task, other }) +=
		overlaps && !scene->lines;
	*code_overlaps__at(&evidence->code_overlaps, (struct code_pair){ { i, 0 }, { 0, 0 } }) +=
		overlaps;
}

/* A letter for each conflict: f or t, in capitals if it is diffuse. */
static void assert_scene(const char *expected, struct scene scene)
{
	AUTO_RECORDING *recording = recording__new();
	AUTO_STRBUF verdicts = { 0 };
	u64 seed = 1;

	recording__event(recording, .name = "cpu-clock");
	recording__comm(recording, .pid = FIRST, .name = "first");
	recording__comm(recording, .pid = FIRST, .tid = SECOND, .name = "second");
	OPEN_SESSION(session, recording, 1);
	GUARD(evidence__exit)
	struct evidence evidence = { session_input, 64, .is_timed = !scene.is_hardware };
	GUARD(classifier__exit) struct classifier classifier;

	for (size_t i = 0; scene.touches[i].tid; i++) {
		for (int sample = 0; sample < SAMPLES; sample++)
			add_sample(&evidence, &scene, i, &seed);
	}
	classifier__init(&classifier, &evidence);
	vector__for_each(conflict, &classifier.conflicts)
		strbuf__repeat(&verdicts, "ftFT"[conflict->verdict + 2 * conflict->is_diffuse], 1);
	assert_string_equal(strbuf__text(&verdicts), expected);
}

#define assert_verdicts(expected, ...) assert_scene(expected, (struct scene){ __VA_ARGS__ })

TEST(writers_of_different_bytes_share_falsely_but_only_at_the_same_time)
{
	assert_verdicts("f", { { FIRST, 0, ATOMIC }, { SECOND, 8, ATOMIC } }, .overlap = 90);
	assert_verdicts("", { { FIRST, 0, ATOMIC }, { SECOND, 8, ATOMIC } }, .overlap = 4);
	assert_verdicts("f", { { FIRST, 0, ATOMIC }, { SECOND, 8, ATOMIC } }, .is_hardware = true);
}

TEST(a_reader_of_other_bytes_shares_falsely_and_of_the_same_truly)
{
	assert_verdicts("f", { { FIRST, 0, WRITES }, { SECOND, 8, READS } }, .overlap = 90);
	assert_verdicts("t", { { FIRST, 0, WRITES }, { SECOND, 0, READS } }, .overlap = 90);
	assert_verdicts("", { { FIRST, 0, READS }, { SECOND, 8, READS } }, .overlap = 90);
}

TEST(a_lock_and_the_data_beside_it_are_shared_truly)
{
	assert_verdicts("t",
			{ { FIRST, 0, ATOMIC },
			  { FIRST, 40, WRITES },
			  { SECOND, 0, ATOMIC },
			  { SECOND, 40, WRITES } },
			.overlap = 90);
}

TEST(a_ring_buffers_indices_are_shared_both_ways)
{
	assert_verdicts("ft",
			{ { FIRST, 0, WRITES },
			  { FIRST, 8, READS },
			  { SECOND, 8, WRITES },
			  { SECOND, 0, READS } },
			.overlap = 90);
}

TEST(interleaved_elements_are_one_conflict_and_a_buffer_that_is_passed_on_is_none)
{
	assert_verdicts("F", { { FIRST, 0, ATOMIC }, { SECOND, 8, ATOMIC } }, .lines = 2000,
			.overlap = 90);
	assert_verdicts("", { { FIRST, 0, ATOMIC }, { SECOND, 8, ATOMIC } }, .lines = 2000,
			.overlap = 2);
	assert_verdicts("", { { FIRST, 0, WRITES }, { SECOND, 0, READS } }, .lines = 2000,
			.random_bytes = 56, .overlap = 90);
	assert_verdicts("T", { { FIRST, 0, ATOMIC }, { SECOND, 0, ATOMIC } }, .lines = 2000,
			.random_bytes = 56, .overlap = 90);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			writers_of_different_bytes_share_falsely_but_only_at_the_same_time),
		cmocka_unit_test(a_reader_of_other_bytes_shares_falsely_and_of_the_same_truly),
		cmocka_unit_test(a_lock_and_the_data_beside_it_are_shared_truly),
		cmocka_unit_test(a_ring_buffers_indices_are_shared_both_ways),
		cmocka_unit_test(
			interleaved_elements_are_one_conflict_and_a_buffer_that_is_passed_on_is_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
