// SPDX-License-Identifier: GPL-2.0-only
/* Diagnoses simulated programs whose causes are known. */
#include "diagnose/diagnosis.h"

#include <stdio.h>

#include "tests/unit/support/simulator.h"

struct outcome {
	size_t causes;
	enum cause_kind kind;
	char name[64];
	double percent;
	u64 capacity;
};

static struct outcome diagnose(const struct simulation_options *options)
{
	AUTO_SIMULATION simulation = simulation__run(options);
	OPEN_SIMULATION(input, &simulation);
	GUARD(diagnosis__exit) struct diagnosis diagnosis = { 0 };

	assert_succeeds(diagnosis__run(&diagnosis, input, 0));

	const struct scaling_cause *worst = diagnosis.causes.items;
	struct outcome verdict = { diagnosis.causes.count,
				   .capacity = diagnosis.replay.demand.capacity };

	if (verdict.causes) {
		verdict.kind = worst->kind;
		verdict.percent = worst->gain_percent;
		snprintf(verdict.name, sizeof(verdict.name), "%s", worst->name);
	}
	return verdict;
}

#define DIAGNOSE(...) diagnose(&(struct simulation_options){ __VA_ARGS__ })

TEST(a_lock_that_lets_one_of_four_threads_work_leaves_three_quarters_unused)
{
	const struct simulated_threads workers = { 4, 30,
						   ACTIONS(TAKE(2), WORK(2 * MS), RELEASE(2)) };

	for (enum recording_method method = METHOD_TRACEPOINTS; method <= METHOD_POLLED; method++) {
		struct outcome verdict = DIAGNOSE(THREADS(workers), .cpus = 16, .method = method);

		assert_int_equal(verdict.kind, CAUSE_OF_LOCK);
		assert_string_equal(verdict.name, "lock_2");
		assert_int_equal(verdict.capacity, 4);
		assert_between(verdict.percent, 72, 75);
	}
}

TEST(threads_that_fill_every_cpu_have_no_cause)
{
	static const u32 sizes[] = { 2, 96 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		const struct simulated_threads workers = { sizes[i], 1, ACTIONS(WORK(60 * MS)) };
		struct outcome verdict = DIAGNOSE(THREADS(workers), .cpus = sizes[i]);

		assert_int_equal(verdict.causes, 0);
		assert_int_equal(verdict.capacity, sizes[i]);
	}
}

TEST(one_slow_thread_at_a_barrier_is_an_imbalance)
{
	const struct simulated_threads quick = { 3, 20, ACTIONS(WORK(MS), MEET(0, 4)) };
	const struct simulated_threads slow = { 1, 20, ACTIONS(WORK(5 * MS), MEET(0, 4)) };
	struct outcome verdict = DIAGNOSE(THREADS(quick, slow), .cpus = 4);

	assert_int_equal(verdict.kind, CAUSE_OF_IMBALANCE);
	assert_between(verdict.percent, 58, 60);
}

TEST(a_producer_that_keeps_a_pool_waiting_is_a_serial_phase)
{
	const struct simulated_threads producer = {
		1, 1, ACTIONS(WORK(100 * MS), SEND(0), SEND(0), SEND(0), SEND(0))
	};
	const struct simulated_threads pool = { 4, 1, ACTIONS(RECEIVE(0), WORK(50 * MS)) };
	struct outcome verdict = DIAGNOSE(THREADS(producer, pool), .cpus = 4);

	assert_int_equal(verdict.kind, CAUSE_OF_SERIAL);
	assert_string_equal(verdict.name, "function_0");
	assert_between(verdict.percent, 49, 50);
}

TEST(threads_that_their_affinity_crowds_together_meet_a_limit)
{
	const struct simulated_threads workers = { 8, 1, ACTIONS(WORK(30 * MS)) };
	struct outcome verdict = DIAGNOSE(THREADS(workers), .cpus = 96, .allowed_cpus = 2);

	assert_int_equal(verdict.kind, CAUSE_OF_CPU_LIMIT);
	assert_string_equal(verdict.name, "an affinity of 2 of 96 CPUs");
	assert_int_equal(verdict.capacity, 2);
	assert_between(verdict.percent, 74, 76);
}

TEST(more_threads_than_the_machine_has_cpus_are_a_shortage)
{
	const struct simulated_threads workers = { 8, 1, ACTIONS(WORK(30 * MS)) };
	struct outcome verdict = DIAGNOSE(THREADS(workers), .cpus = 4);

	assert_int_equal(verdict.kind, CAUSE_OF_CPU_SHORTAGE);
	assert_between(verdict.percent, 49, 51);
}

static bool concludes(struct diagnosis *diagnosis, const char *words)
{
	AUTO_VIEW view = { 0 };
	bool is_said = false;

	diagnosis__view(diagnosis, FOR_TEXT_AND_DATA, &view);

	const struct section *conclusion = view__section(&view, "conclusion");

	for (size_t i = 0; i < conclusion->row_count; i++)
		is_said |= strstr(*(const char *const *)section__row(conclusion, i), words) != NULL;
	return is_said;
}

TEST(a_quota_is_a_limit_and_other_programs_are_blamed_only_if_they_ran)
{
	const struct simulated_threads worker = { 1, 1, ACTIONS(WORK(400 * MS)) };
	AUTO_SIMULATION simulation = simulate(THREADS(worker), .cpus = 4, .quota_ns = 50 * MS);
	OPEN_SIMULATION(input, &simulation);
	GUARD(diagnosis__exit) struct diagnosis diagnosis = { 0 };
	struct execution_limits *limits = &diagnosis.profile.execution.limits;

	assert_succeeds(diagnosis__run(&diagnosis, input, 0));
	assert_true(concludes(&diagnosis, "The chief cause is cpu-limit: a quota of 0.50 CPUs"));
	assert_between(diagnosis.causes.items->gain_percent, 45, 51);
	assert_false(concludes(&diagnosis, "other programs took"));
	limits->throttled_ns = MS;
	assert_false(concludes(&diagnosis, "other programs took"));
	limits->others_ns = 400 * MS;
	assert_true(concludes(&diagnosis, "other programs took"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_lock_that_lets_one_of_four_threads_work_leaves_three_quarters_unused),
		cmocka_unit_test(threads_that_fill_every_cpu_have_no_cause),
		cmocka_unit_test(one_slow_thread_at_a_barrier_is_an_imbalance),
		cmocka_unit_test(a_producer_that_keeps_a_pool_waiting_is_a_serial_phase),
		cmocka_unit_test(threads_that_their_affinity_crowds_together_meet_a_limit),
		cmocka_unit_test(more_threads_than_the_machine_has_cpus_are_a_shortage),
		cmocka_unit_test(a_quota_is_a_limit_and_other_programs_are_blamed_only_if_they_ran),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
