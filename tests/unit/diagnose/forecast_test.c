// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds forecasts and gains against what the simulator really takes on those CPUs, or with the fix.
 */
#include "diagnose/diagnosis.h"

#include <math.h>

#include "tests/unit/support/simulator.h"

static const double MOST_ERROR_PERCENT = 5;

static double true_ns(struct simulation_options options, u32 cpus)
{
	options.cpus = cpus;

	AUTO_SIMULATION simulation = simulation__run(&options);

	return (double)(simulation.end_time - simulation.start_time);
}

static void check_forecast(struct simulation_options options)
{
	static const u32 sizes[] = { 1, 2, 8, 64, 256 };
	AUTO_SIMULATION simulation = simulation__run(&options);
	OPEN_SIMULATION(input, &simulation);
	GUARD(diagnosis__exit) struct diagnosis diagnosis = { 0 };

	assert_succeeds(diagnosis__run(&diagnosis, input, 0));
	for (const u32 *cpus = sizes; cpus < sizes + ARRAY_SIZE(sizes); cpus++) {
		double error =
			100 *
			(diagnosis__forecast_for(&diagnosis, *cpus) / true_ns(options, *cpus) - 1);

		if (!(fabs(error) <= MOST_ERROR_PERCENT))
			fail_msg("from %u CPUs, the forecast for %u is off by %.1f%%", options.cpus,
				 *cpus, error);
	}
}

#define CHECK_FORECAST(...) check_forecast((struct simulation_options){ __VA_ARGS__ })

TEST(independent_threads_scale_until_each_has_a_cpu)
{
	const struct simulated_threads workers = { 256, 1, ACTIONS(WORK(12 * MS)) };

	CHECK_FORECAST(THREADS(workers), .cpus = 2);
	CHECK_FORECAST(THREADS(workers), .cpus = 256);
}

TEST(a_serial_start_bounds_the_forecast)
{
	const struct simulated_threads producer = {
		1, 1, ACTIONS(WORK(100 * MS), SEND(0), SEND(0), SEND(0), SEND(0))
	};
	const struct simulated_threads pool = { 4, 1, ACTIONS(RECEIVE(0), WORK(50 * MS)) };

	for (enum recording_method method = METHOD_TRACEPOINTS; method <= METHOD_POLLED; method++) {
		CHECK_FORECAST(THREADS(producer, pool), .cpus = 1, .method = method);
		CHECK_FORECAST(THREADS(producer, pool), .cpus = 8, .method = method);
	}
}

TEST(a_pipeline_runs_at_the_pace_of_its_slowest_stage)
{
	const struct simulated_threads first = { 1, 100, ACTIONS(WORK(MS), SEND(0)) };
	const struct simulated_threads second = { 1, 100,
						  ACTIONS(RECEIVE(0), WORK(3 * MS), SEND(1)) };
	const struct simulated_threads third = { 1, 100, ACTIONS(RECEIVE(1), WORK(MS)) };

	CHECK_FORECAST(THREADS(first, second, third), .cpus = 4);
}

TEST(a_barrier_waits_for_the_slowest_on_any_number_of_cpus)
{
	const struct simulated_threads quick = { 63, 4, ACTIONS(WORK(20 * MS), MEET(0, 64)) };
	const struct simulated_threads slow = { 1, 4, ACTIONS(WORK(60 * MS), MEET(0, 64)) };

	CHECK_FORECAST(THREADS(quick, slow), .cpus = 2);
	CHECK_FORECAST(THREADS(quick, slow), .cpus = 64);
}

TEST(a_lock_that_is_always_held_gains_nothing_from_more_cpus)
{
	const struct simulated_threads workers = { 8, 20,
						   ACTIONS(TAKE(0), WORK(2 * MS), RELEASE(0)) };

	CHECK_FORECAST(THREADS(workers), .cpus = 1);
	CHECK_FORECAST(THREADS(workers), .cpus = 16);
}

static void check_gain(enum cause_kind kind, struct simulation_options faulty,
		       struct simulation_options fixed)
{
	AUTO_SIMULATION simulation = simulation__run(&faulty);
	OPEN_SIMULATION(input, &simulation);
	GUARD(diagnosis__exit) struct diagnosis diagnosis = { 0 };
	double truth = 100 * (1 - true_ns(fixed, faulty.cpus) / true_ns(faulty, faulty.cpus));

	assert_succeeds(diagnosis__run(&diagnosis, input, 0));
	assert_int_equal(diagnosis.causes.count, 1);
	assert_int_equal(diagnosis.causes.items->kind, kind);
	assert_between(diagnosis.causes.items->gain_percent, truth - MOST_ERROR_PERCENT,
		       truth + MOST_ERROR_PERCENT);
}

#define PROGRAM(...) ((struct simulation_options){ __VA_ARGS__ })

TEST(the_gain_of_a_lock_is_that_of_its_twin_without_it)
{
	for (u32 cpus = 4; cpus <= MOST_SIMULATED_CPUS; cpus *= 8) {
		const struct simulated_threads locked = {
			cpus, 512 / cpus, ACTIONS(TAKE(0), WORK(MS), RELEASE(0), WORK(MS))
		};
		const struct simulated_threads unlocked = { cpus, 512 / cpus,
							    ACTIONS(WORK(2 * MS)) };

		check_gain(CAUSE_OF_LOCK, PROGRAM(THREADS(locked), .cpus = cpus),
			   PROGRAM(THREADS(unlocked)));
	}
}

TEST(the_gain_of_an_imbalance_is_that_of_its_even_twin)
{
	for (u32 cpus = 4; cpus <= MOST_SIMULATED_CPUS; cpus *= 8) {
		const struct simulated_threads quick = { cpus / 2, 10,
							 ACTIONS(WORK(2 * MS), MEET(0, cpus)) };
		const struct simulated_threads slow = { cpus / 2, 10,
							ACTIONS(WORK(8 * MS), MEET(0, cpus)) };
		const struct simulated_threads even = { cpus, 10,
							ACTIONS(WORK(5 * MS), MEET(0, cpus)) };

		check_gain(CAUSE_OF_IMBALANCE, PROGRAM(THREADS(quick, slow), .cpus = cpus),
			   PROGRAM(THREADS(even)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(independent_threads_scale_until_each_has_a_cpu),
		cmocka_unit_test(a_serial_start_bounds_the_forecast),
		cmocka_unit_test(a_pipeline_runs_at_the_pace_of_its_slowest_stage),
		cmocka_unit_test(a_barrier_waits_for_the_slowest_on_any_number_of_cpus),
		cmocka_unit_test(a_lock_that_is_always_held_gains_nothing_from_more_cpus),
		cmocka_unit_test(the_gain_of_a_lock_is_that_of_its_twin_without_it),
		cmocka_unit_test(the_gain_of_an_imbalance_is_that_of_its_even_twin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
