// SPDX-License-Identifier: GPL-2.0-only
/* Holds the model against the true answers of simulated runs. */
#include "execution/passes/timeline.h"
#include "lock/lock_names.h"
#include "tests/unit/support/simulator.h"

enum {
	SEEDS = 12,
	MOST_DRAWN_ACTIONS = 16,
};

/* Checks, as a pass, that the periods are in order and that each actor's follow on exactly. */
struct continuity {
	u64 latest_start, periods;
	u64 *ends; /* by actor; 0 while it is gone */
};

static void check_period(void *context, const struct period *period)
{
	struct continuity *continuity = context;
	u64 *end = &continuity->ends[period->task->thread];

	assert_between(period->start, continuity->latest_start, period->end);
	if (*end)
		assert_int_equal(period->start, *end);
	*end = period->state == ACTOR_GONE ? 0 : period->end;
	continuity->latest_start = period->start;
	continuity->periods++;
}

struct model {
	struct lock_profile profile;
	struct execution_timeline timeline;
	struct lock_names names;
	struct continuity continuity;
};

static void model__read(struct model *model, struct analysis_input *input)
{
	struct execution *execution = &model->profile.execution;
	AUTO_SCAN scan = { .session = input->session };

	assert_succeeds(lock_profile__subscribe(&model->profile, input,
						&(struct execution_options){ 0 }, &scan));
	execution_timeline__add_pass(&model->timeline, execution, SIZE_MAX);
	model->continuity.ends = xcalloc(execution->actor_count, sizeof(u64));
	execution__add_pass(execution, &(struct execution_pass){ &model->continuity,
								 .see_period = check_period });
	assert_succeeds(scan__run(&scan));
	lock_names__init(&model->names, &model->profile);
}

static void model__exit(struct model *model)
{
	free(model->continuity.ends);
	lock_names__exit(&model->names);
	execution_timeline__exit(&model->timeline);
	lock_profile__exit(&model->profile);
}

#define READ_MODEL(name, simulation)                  \
	OPEN_SIMULATION(name##_input, simulation);    \
	GUARD(model__exit) struct model name = { 0 }; \
	model__read(&(name), name##_input)

static u32 number_of(const struct task *task)
{
	return task->tid - SIMULATED_PID;
}

static bool is_for_lock(struct model *model, const struct wait_key *key, u32 lock)
{
	AUTO_FREE char *name = xasprintf("lock_%u", lock);

	return !lock_type__is_idle(key->type) &&
	       !strcmp(lock_names__or_address(&model->names, key), name);
}

static struct tally sum_of(struct model *model, u32 lock)
{
	struct tally sum = { 0 };

	map__for_each(tally, &model->profile.totals.tallies) {
		if (!is_for_lock(model, &tally->key, lock))
			continue;
		durations__add(&sum.waits, &tally->value.waits);
		sum.estimated_ns += tally->value.estimated_ns;
	}
	return sum;
}

static struct durations true_waits_for(const struct simulation *simulation, u32 lock)
{
	struct durations waits = { 0 };

	vector__for_each(wait, &simulation->waits) {
		if (wait->lock == lock)
			durations__add_one(&waits, wait->end - wait->start);
	}
	return waits;
}

static void assert_exact_totals(struct model *model, const struct simulation *simulation, u32 lock)
{
	struct durations truth = true_waits_for(simulation, lock),
			 found = sum_of(model, lock).waits;

	assert_int_equal(found.count, truth.count);
	assert_int_equal(found.total_ns, truth.total_ns);
	assert_int_equal(found.longest_ns, truth.longest_ns);
}

static void assert_exact_holders(struct model *model, const struct simulation *simulation, u32 lock)
{
	AUTO_FREE u64 *held_ns = xcalloc(simulation->thread_count, sizeof(u64));

	map__for_each(tally, &model->profile.totals.tallies) {
		for (size_t i = 0;
		     is_for_lock(model, &tally->key, lock) && i < tally->value.charge_count; i++) {
			const struct holder holder = charge__holder(&tally->value.charges[i]);

			if (holder.blame == BLAME_HOLDER)
				held_ns[number_of(
					execution__task(&model->profile.execution, holder.task))] +=
					tally->value.charges[i].value.total_ns;
		}
	}
	for (u32 thread = 0; thread < simulation->thread_count; thread++)
		assert_int_equal(held_ns[thread], simulation->held_ns[lock][thread]);
}

static u64 true_asleep_ns(const struct simulation *simulation)
{
	u64 ns = 0;

	for (size_t kind = 0; kind < ACTION_KINDS; kind++)
		ns += simulation->times.asleep_ns[kind];
	return ns;
}

/* Locks are never nested, and every thread does the same, so no such program deadlocks. */
static size_t draw_actions(struct action *actions, u64 *seed, u32 threads)
{
	size_t count = 0;

	while (count + 4 <= MOST_DRAWN_ACTIONS) {
		u32 kind = seed__draw(seed, 5), object = seed__draw(seed, 2);
		u64 ns = (300 + seed__draw(seed, 2000)) * US;

		if (kind < 2) {
			actions[count++] = (struct action)TAKE(object);
			actions[count++] = kind ? (struct action)NAP(ns) : (struct action)WORK(ns);
			actions[count++] = (struct action)RELEASE(object);
		} else if (kind == 2) {
			actions[count++] = (struct action)SEND(object);
			actions[count++] = (struct action)RECEIVE(object);
		} else {
			actions[count++] = kind == 3 ? (struct action)NAP(ns)
						     : (struct action)MEET(0, threads);
		}
		actions[count++] = (struct action)WORK(ns);
	}
	return count;
}

static struct simulation simulate_drawn(u64 seed, enum recording_method method)
{
	struct action actions[MOST_DRAWN_ACTIONS];
	u32 threads = 2 + seed__draw(&seed, 7), cpus = 1 + seed__draw(&seed, 8);
	u64 quota_ns = seed__draw(&seed, 3) ? 0 : 60 * MS;
	const struct simulated_threads workers = { threads, 10, actions,
						   draw_actions(actions, &seed, threads), 0 };

	return simulate(THREADS(workers), .method = method, .cpus = cpus, .quota_ns = quota_ns,
			.seed = seed);
}

TEST(the_budget_of_any_program_is_exact_with_tracepoints)
{
	for (u64 seed = 1; seed <= SEEDS; seed++) {
		AUTO_SIMULATION simulation = simulate_drawn(seed, METHOD_TRACEPOINTS);
		READ_MODEL(model, &simulation);
		const struct time_budget *budget = &model.profile.budget;
		const struct true_times *truth = &simulation.times;

		assert_int_equal(budget->wall_ns, simulation.end_time - simulation.start_time);
		assert_int_equal(budget->threads, simulation.thread_count);
		assert_int_equal(time_budget__on_cpu(budget), truth->running_ns);
		assert_int_equal(budget->runnable_ns, truth->runnable_ns + truth->throttled_ns);
		assert_int_equal(budget->throttled_ns, truth->throttled_ns);
		assert_int_equal(budget->lock_wait_ns, truth->asleep_ns[ACTION_TAKE]);
		assert_int_equal(budget->lock_wait_ns + budget->other_wait_ns,
				 true_asleep_ns(&simulation));
		assert_int_equal(budget->estimated_wait_ns + budget->unknown_wait_ns, 0);
		assert_exact_totals(&model, &simulation, 0);
		assert_exact_holders(&model, &simulation, 0);
	}
}

TEST(the_budget_of_any_program_adds_up_when_polled)
{
	for (u64 seed = 1; seed <= SEEDS; seed++) {
		AUTO_SIMULATION simulation = simulate_drawn(seed, METHOD_POLLED);
		READ_MODEL(model, &simulation);
		const struct true_times *truth = &simulation.times;

		assert_int_equal(time_budget__on_cpu(&model.profile.budget), truth->running_ns);
		assert_int_equal(time_budget__total(&model.profile.budget),
				 truth->running_ns + truth->runnable_ns + truth->throttled_ns +
					 true_asleep_ns(&simulation));
	}
}

TEST(a_recording_of_futex_calls_gives_the_same_waits_and_holders)
{
	for (u64 seed = 1; seed <= SEEDS; seed++) {
		const struct simulated_threads workers = {
			2 + seed % 5, 20, ACTIONS(TAKE(0), WORK(MS), RELEASE(0), WORK(MS))
		};
		AUTO_SIMULATION simulation = simulate(THREADS(workers), .cpus = 8,
						      .method = METHOD_FUTEX_CALLS, .seed = seed);
		READ_MODEL(model, &simulation);

		assert_exact_totals(&model, &simulation, 0);
		assert_exact_holders(&model, &simulation, 0);
	}
}

TEST(totals_holders_and_usable_cpus_are_exact_on_any_number_of_cpus)
{
	static const u32 sizes[] = { 2, 16, 96, 256 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		u32 cpus = sizes[i / 2], allowed = i % 2 ? cpus * 3 / 4 : cpus;
		const struct simulated_threads workers = {
			cpus + 1, 4,
			ACTIONS(WORK(4 * MS), TAKE(0), WORK(100 * US), RELEASE(0), TAKE(1),
				NAP(50 * US), RELEASE(1))
		};
		AUTO_SIMULATION simulation = simulate(THREADS(workers), .cpus = cpus,
						      .allowed_cpus = allowed, .seed = cpus);
		READ_MODEL(model, &simulation);

		assert_int_equal(model.profile.execution.limits.usable_cpus, allowed);
		for (u32 lock = 0; lock < 2; lock++) {
			assert_exact_totals(&model, &simulation, lock);
			assert_exact_holders(&model, &simulation, lock);
		}
	}
}

TEST(a_quota_limits_the_usable_cpus_and_a_process_has_its_parent_and_command)
{
	const struct simulated_threads workers = { 8, 1, ACTIONS(WORK(100 * MS)) };
	AUTO_SIMULATION simulation = simulate(THREADS(workers), .cpus = 16, .quota_ns = 250 * MS);
	READ_MODEL(model, &simulation);
	const struct execution_limits *limits = &model.profile.execution.limits;
	const struct process_facts *process = facts_by_pid__find(&limits->processes, SIMULATED_PID);

	assert_int_equal(limits->allowed_cpus, 16);
	assert_int_equal(limits->usable_cpus, 3);
	assert_true(limits->quota_cpus == 2.5);
	assert_between(limits->throttled_ns, 1000 * MS, 2000 * MS);
	assert_int_equal(process->parent_pid, SIMULATED_PID - 1);
	assert_string_equal(process->command, "program -x");
}

TEST(the_affinity_of_many_brief_threads_counts_beside_one_long_thread)
{
	const struct simulated_threads pinned = { 1, 1, ACTIONS(WORK(100 * MS)) };
	const struct simulated_threads brief = { 200, 1, ACTIONS(WORK(MS)) };
	AUTO_SIMULATION simulation = simulate(THREADS(pinned, brief), .cpus = 16);

	simulation__record_affinity(&simulation, 1, simulation.start_time, "0");
	READ_MODEL(model, &simulation);
	assert_int_equal(model.profile.execution.limits.usable_cpus, 16);
}

TEST(each_affinity_counts_for_the_time_in_which_it_held)
{
	const struct simulated_threads worker = { 1, 1, ACTIONS(WORK(100 * MS)) };
	AUTO_SIMULATION simulation = simulate(THREADS(worker), .cpus = 16);
	u64 middle = simulation.start_time + 60 * MS;

	simulation__record_affinity(&simulation, 1, simulation.start_time, "0");
	simulation__record_affinity(&simulation, 1, middle, "0-3");
	for (int is_cut = 0; is_cut <= 1; is_cut++) {
		OPEN_SIMULATION(input, &simulation);
		GUARD(model__exit) struct model model = { 0 };

		input->filter.last_time = is_cut ? middle : UINT64_MAX;
		input->filter.passes_all = !is_cut;
		model__read(&model, input);
		assert_int_equal(model.profile.execution.limits.usable_cpus, is_cut ? 1 : 4);
		assert_int_equal(model.profile.execution.limits.has_changed, !is_cut);
	}
}

TEST(the_affinity_of_a_shell_does_not_count_beside_many_brief_threads)
{
	const struct simulated_threads shell = { 1, 1, ACTIONS(WORK(MS)) };
	const struct simulated_threads brief = { 200, 1, ACTIONS(WORK(MS)) };
	AUTO_SIMULATION simulation = simulate(THREADS(shell, brief), .cpus = 16);

	for (u32 thread = 2; thread < simulation.thread_count; thread++)
		simulation__record_affinity(&simulation, thread, simulation.start_time, "0");
	READ_MODEL(model, &simulation);
	assert_int_equal(model.profile.execution.limits.usable_cpus, 1);
}

TEST(a_run_that_is_longer_than_the_stream_holds_is_still_exact)
{
	const struct simulated_threads workers = {
		4, 4000, ACTIONS(TAKE(0), WORK(20 * US), RELEASE(0), WORK(20 * US))
	};
	const struct simulated_threads sleeper = { 1, 1, ACTIONS(NAP(300 * MS)) };
	AUTO_SIMULATION simulation = simulate(THREADS(workers, sleeper), .cpus = 4, .seed = 1);
	READ_MODEL(model, &simulation);

	assert_between(model.continuity.periods, 40000, UINT64_MAX);
	assert_int_equal(model.profile.budget.lock_wait_ns,
			 simulation.times.asleep_ns[ACTION_TAKE]);
	assert_int_equal(model.profile.budget.runnable_ns, simulation.times.runnable_ns);
	assert_exact_holders(&model, &simulation, 0);
}

static const struct period *period_at(const struct model *model, u32 thread, u64 start)
{
	const struct task *task = machine__task_at(model->profile.execution.session->machine,
						   SIMULATED_PID + thread, start);

	vector__for_each(period, &model->timeline.lanes[task->thread].periods) {
		if (period->start == start && period->state == ACTOR_ASLEEP)
			return period;
	}
	fail_msg("thread %u has no sleep from %" PRIu64 " on", thread, start);
	abort();
}

/* The readers wake each other in turn, so for most of them the last waker is another reader. */
TEST(the_timeline_names_the_thread_that_held_the_lock_for_most_of_a_wait)
{
	const struct simulated_threads writer = {
		1, 20, ACTIONS(TAKE(0), WORK(8 * MS), RELEASE(0), NAP(2 * MS))
	};
	const struct simulated_threads readers = {
		3, 40, ACTIONS(NAP(MS), TAKE(0), WORK(10 * US), RELEASE(0))
	};
	AUTO_SIMULATION simulation = simulate(THREADS(writer, readers), .cpus = 4, .seed = 7);
	READ_MODEL(model, &simulation);
	size_t held_by_writer = 0;

	vector__for_each(wait, &simulation.waits) {
		const struct period *period = period_at(&model, wait->thread, wait->start);

		assert_int_equal(period->end, wait->woken);
		if (wait->chief_holder_ns > wait->second_holder_ns)
			assert_int_equal(
				number_of(execution__task(&model.profile.execution, period->peer)),
				wait->chief_holder);
		held_by_writer += wait->chief_holder == 1;
	}
	assert_between(held_by_writer, 45, 60);
}

/* The gate's waits are as long as the later naps, and only the gate is passed within a window. */
TEST(a_gate_at_the_start_never_stands_in_for_later_sleeps)
{
	const struct simulated_threads workers = { 4, 300,
						   ACTIONS(TAKE(1), WORK(MS), RELEASE(1),
							   WORK(20 * MS), NAP(2 * MS), WORK(MS)),
						   .opening_actions = 4 };
	AUTO_SIMULATION simulation = simulate(THREADS(workers), .cpus = 4, .window_ns = 10 * MS,
					      .window_period_ns = 1000 * MS);
	READ_MODEL(model, &simulation);

	assert_exact_totals(&model, &simulation, 1);
	assert_between(model.profile.budget.unknown_wait_ns, 2000 * MS, 2500 * MS);
}

TEST(sleeps_between_windows_are_estimated_and_the_timeline_shows_none_of_that)
{
	const struct simulated_threads workers = {
		4, 400, ACTIONS(TAKE(0), WORK(MS), RELEASE(0), NAP(100 * US))
	};
	AUTO_SIMULATION simulation = simulate(THREADS(workers), .cpus = 4, .window_ns = 50 * MS,
					      .window_period_ns = 250 * MS, .seed = 3);
	READ_MODEL(model, &simulation);
	u64 true_ns = true_waits_for(&simulation, 0).total_ns;
	struct tally found = sum_of(&model, 0);

	assert_between(found.waits.total_ns, true_ns * 98 / 100, true_ns * 102 / 100);
	assert_between(found.estimated_ns, true_ns * 70 / 100, true_ns * 85 / 100);
	vector__for_each(wait, &simulation.waits) {
		bool was_seen = wait->start % (250 * MS) < 50 * MS;

		assert_int_equal(period_at(&model, wait->thread, wait->start)->purpose,
				 was_seen ? PURPOSE_LOCK : PURPOSE_UNKNOWN);
	}
}

/* Each holder naps outside the lock, and then waits for it, just before its turn. */
TEST(what_a_holder_did_includes_no_time_before_it_held_the_lock)
{
	const struct simulated_threads workers = {
		6, 100, ACTIONS(TAKE(0), WORK(MS), RELEASE(0), NAP(3 * MS))
	};
	AUTO_SIMULATION simulation = simulate(THREADS(workers), .cpus = 6, .seed = 5);
	READ_MODEL(model, &simulation);
	u64 ns[ACTOR_STATES] = { 0 }, held_ns = 0;

	map__for_each(lock, &model.profile.activity.by_lock) {
		map__for_each(entry, &lock->value)
			ns[entry->key.tag] += entry->value.period;
	}
	for (u32 thread = 0; thread < simulation.thread_count; thread++)
		held_ns += simulation.held_ns[0][thread];
	assert_int_equal(ns[ACTOR_ASLEEP] + ns[ACTOR_RUNNABLE], 0);
	assert_between(ns[ACTOR_WORKING], held_ns * 999 / 1000, held_ns);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_budget_of_any_program_is_exact_with_tracepoints),
		cmocka_unit_test(the_budget_of_any_program_adds_up_when_polled),
		cmocka_unit_test(a_recording_of_futex_calls_gives_the_same_waits_and_holders),
		cmocka_unit_test(totals_holders_and_usable_cpus_are_exact_on_any_number_of_cpus),
		cmocka_unit_test(
			a_quota_limits_the_usable_cpus_and_a_process_has_its_parent_and_command),
		cmocka_unit_test(the_affinity_of_many_brief_threads_counts_beside_one_long_thread),
		cmocka_unit_test(each_affinity_counts_for_the_time_in_which_it_held),
		cmocka_unit_test(the_affinity_of_a_shell_does_not_count_beside_many_brief_threads),
		cmocka_unit_test(a_run_that_is_longer_than_the_stream_holds_is_still_exact),
		cmocka_unit_test(
			the_timeline_names_the_thread_that_held_the_lock_for_most_of_a_wait),
		cmocka_unit_test(a_gate_at_the_start_never_stands_in_for_later_sleeps),
		cmocka_unit_test(
			sleeps_between_windows_are_estimated_and_the_timeline_shows_none_of_that),
		cmocka_unit_test(what_a_holder_did_includes_no_time_before_it_held_the_lock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
