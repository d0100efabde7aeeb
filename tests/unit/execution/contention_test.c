// SPDX-License-Identifier: GPL-2.0-only
/* Builds wake graphs by hand, on bare futexes, so that only the threads' behaviour can decide. */
#include "execution/reader/contention.h"

#include <linux/futex.h>

#include "tests/unit/support/simulator.h"

enum {
	WORKERS = 4,
	ROUNDS = 20,
	WORD = 0x5000,
};

struct scene {
	struct analysis_input *input;
	struct wake_graph graph;
	struct sites sites;
	struct wait_classes classes;
	u64 now;
};

static void scene__exit(struct scene *scene)
{
	wait_classes__exit(&scene->classes);
	sites__exit(&scene->sites);
	wake_graph__exit(&scene->graph);
}

/* The simulation only supplies the threads, which are numbered from 0 to WORKERS. */
#define SET_SCENE(name)                                                                    \
	const struct simulated_threads name##_threads = { WORKERS, 1, ACTIONS(WORK(MS)) }; \
	AUTO_SIMULATION name##_run = simulate(THREADS(name##_threads), .cpus = WORKERS);   \
	OPEN_SIMULATION(name##_input, &name##_run);                                        \
	GUARD(scene__exit)                                                                 \
	struct scene name = { name##_input,                                                \
			      { .machine = name##_input->session->machine },               \
			      { &name##_input->namer, name##_input->session->notes,        \
				.wrappers.namer = &name##_input->namer },                  \
			      .now = name##_run.start_time }

static const struct task *thread_of(const struct scene *scene, u32 number)
{
	return machine__task_at(scene->graph.machine, SIMULATED_PID + number, scene->now);
}

static u32 add_sleep(struct scene *scene, u32 sleeper, u32 waker, u64 word)
{
	const struct sleep sleep = {
		thread_of(scene, sleeper),
		scene->now,
		.is_seen = true,
		.call_type = LOCK_FUTEX,
		.call = { word, FUTEX_WAIT_PRIVATE, 1 },
		.woken = scene->now + MS,
		.waker = { .task = thread_of(scene, waker)->id, .kind = WAKER_THREAD },
		.wake_call = { word, FUTEX_WAKE_PRIVATE, 1 },
	};

	scene->now += MS;
	return wake_graph__add(&scene->graph, &sleep, scene->now, 0);
}

static const struct wait_place *judge(struct scene *scene)
{
	wait_classes__init(&scene->classes, &scene->graph, &scene->sites);
	return &scene->graph.places.entries.items->value;
}

TEST(threads_that_wait_and_wake_each_other_contend_for_a_lock)
{
	SET_SCENE(scene);

	for (u32 i = 0; i < ROUNDS * WORKERS; i++)
		add_sleep(&scene, 1 + (i + 1) % WORKERS, 1 + i % WORKERS, WORD);

	const struct wait_place *place = judge(&scene);

	assert_int_equal(place->type, LOCK_FUTEX);
	assert_int_equal(place->purpose, PURPOSE_LOCK);
	assert_int_equal(place->lock.address, WORD);
}

/* The sum of these sleeps does not fit a signed number, which the sanitizers would report. */
TEST(sleeps_that_a_damaged_recording_makes_centuries_long_are_still_judged)
{
	SET_SCENE(scene);

	for (u32 i = 0; i < ROUNDS * WORKERS; i++)
		add_sleep(&scene, 1 + (i + 1) % WORKERS, 1 + i % WORKERS, WORD);
	map__for_each(edge, &scene.graph.edges)
		edge->value.period = UINT64_MAX / (WORKERS + 1);
	assert_int_equal(judge(&scene)->purpose, PURPOSE_LOCK);
}

TEST(workers_that_only_another_thread_wakes_are_an_idle_pool)
{
	SET_SCENE(scene);

	for (u32 i = 0; i < ROUNDS * WORKERS; i++)
		add_sleep(&scene, 1 + i % WORKERS, 0, WORD);
	assert_true(lock_type__is_idle(judge(&scene)->type));
}

TEST(waiters_with_a_word_each_share_one_queue_lock)
{
	SET_SCENE(scene);

	for (u32 i = 0; i < ROUNDS * WORKERS; i++)
		add_sleep(&scene, 1 + (i + 1) % WORKERS, 1 + i % WORKERS,
			  WORD + 64 * ((i + 1) % WORKERS));

	const struct wait_place *first = judge(&scene);

	assert_int_equal(map__count(&scene.graph.places), WORKERS);
	map__for_each(place, &scene.graph.places) {
		assert_int_equal(place->value.type, LOCK_QUEUE);
		assert_true(lock_id__equal(place->value.lock, first->lock));
	}
}

TEST(an_edge_sums_the_sleeps_of_one_thread_with_one_waker)
{
	SET_SCENE(scene);
	u32 edge = add_sleep(&scene, 1, 2, WORD);

	assert_int_not_equal(add_sleep(&scene, 1, 3, WORD), edge);
	assert_int_not_equal(add_sleep(&scene, 2, 3, WORD), edge);
	assert_int_equal(add_sleep(&scene, 1, 2, WORD), edge);
	assert_int_equal(map__count(&scene.graph.places), 1);
	assert_int_equal(scene.graph.edges.entries.items[edge].value.samples, 2);
	assert_int_equal(scene.graph.places.entries.items->value.total_ns, 4 * MS);
}

TEST(a_place_recurs_only_once_the_threads_have_come_back_to_it)
{
	SET_SCENE(scene);

	for (u32 round = 1; round <= 2; round++) {
		for (u32 i = 1; i <= WORKERS; i++)
			add_sleep(&scene, i, 0, WORD);

		AUTO_FREE bool *recurs = wake_graph__find_recurring(&scene.graph);

		assert_int_equal(recurs[0], round == 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_that_wait_and_wake_each_other_contend_for_a_lock),
		cmocka_unit_test(
			sleeps_that_a_damaged_recording_makes_centuries_long_are_still_judged),
		cmocka_unit_test(workers_that_only_another_thread_wakes_are_an_idle_pool),
		cmocka_unit_test(waiters_with_a_word_each_share_one_queue_lock),
		cmocka_unit_test(an_edge_sums_the_sleeps_of_one_thread_with_one_waker),
		cmocka_unit_test(a_place_recurs_only_once_the_threads_have_come_back_to_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
