// SPDX-License-Identifier: GPL-2.0-only
#include "lock/profile.h"

#include "tests/unit/support/lock_events.h"
#include "tests/unit/support/opened.h"

struct result {
	struct durations waits;
	u64 requests, failures;
	u64 outcomes[WAIT_OUTCOMES];
	size_t names;
};

static struct result collect(struct recording *recording)
{
	OPEN_SESSION(session, recording, 2);
	GUARD(lock_profile__exit) struct lock_profile profile = { 0 };
	struct result result = { 0 };

	assert_succeeds(
		lock_profile__collect(&profile, session_input, &(struct execution_options){ 0 }));
	map__for_each(entry, &profile.totals.tallies) {
		durations__add(&result.waits, &entry->value.waits);
		result.requests += entry->value.requests;
		result.failures += entry->value.failures;
	}
	memcpy(result.outcomes, profile.totals.outcomes, sizeof(result.outcomes));
	result.names = profile.execution.names.by_id.count;
	return result;
}

#define assert_outcomes(result, ...)                                                  \
	assert_memory_equal((result).outcomes, ((u64[WAIT_OUTCOMES]){ __VA_ARGS__ }), \
			    sizeof((result).outcomes))

#define STEP(which, at, thread, ...) \
	recording__lock_event(recording, which, at, thread, .address = 0x1000, __VA_ARGS__)

TEST(a_reader_waits_too_and_a_lock_that_never_sends_acquired_is_not_broken)
{
	AUTO_RECORDING *recording = recording__new();

	recording__lockdep_events(recording);
	STEP(ACQUIRED, 50, 7, .cpu = 1);
	STEP(ACQUIRE, 10, 7, .value = AS_READER);
	STEP(CONTENDED, 20, 7);
	STEP(ACQUIRE, 60, 8);
	STEP(RELEASE, 70, 8);

	struct result result = collect(recording);

	assert_outcomes(result, [WAIT_FINISHED] = 1);
	assert_int_equal(result.waits.total_ns, 30);
	assert_int_equal(result.requests, 2);
}

TEST(contended_and_then_release_is_a_failed_wait)
{
	AUTO_RECORDING *recording = recording__new();

	recording__lockdep_events(recording);
	STEP(ACQUIRE, 10, 7);
	STEP(CONTENDED, 20, 7);
	STEP(RELEASE, 30, 7);

	struct result result = collect(recording);

	assert_outcomes(result, [WAIT_FAILED] = 1);
	assert_int_equal(result.failures, 1);
	assert_int_equal(result.waits.total_ns, 0);
}

TEST(an_address_that_is_reused_keeps_both_names)
{
	AUTO_RECORDING *recording = recording__new();

	recording__lockdep_events(recording);
	STEP(ACQUIRE, 10, 7, .name = "first");
	STEP(ACQUIRE, 20, 7, .name = "second");
	STEP(ACQUIRE, 30, 7, .name = "first");

	struct result result = collect(recording);

	assert_int_equal(result.names, 2);
	assert_int_equal(result.requests, 3);
}

TEST(a_mutex_that_begins_twice_waits_once_but_a_spinlock_is_broken)
{
	AUTO_RECORDING *recording = recording__new();

	recording__contention_events(recording);
	STEP(BEGIN, 10, 7, .value = AS_MUTEX | AS_SPINLOCK);
	STEP(BEGIN, 15, 7, .value = AS_MUTEX);
	STEP(END, 110, 7);
	STEP(BEGIN, 200, 8, .value = AS_SPINLOCK);
	STEP(BEGIN, 300, 8, .value = AS_SPINLOCK);
	STEP(END, 301, 8);

	struct result result = collect(recording);

	assert_outcomes(result, [WAIT_FINISHED] = 2, [WAIT_BROKEN] = 1);
	assert_int_equal(result.waits.longest_ns, 100);
	assert_int_equal(result.waits.shortest_ns, 1);
}

TEST(a_semaphore_waits_once_though_it_spins_for_its_own_spinlock)
{
	AUTO_RECORDING *recording = recording__new();

	recording__contention_events(recording);
	STEP(BEGIN, 10, 7, .value = 0);
	STEP(BEGIN, 50, 7, .value = AS_SPINLOCK);
	STEP(END, 51, 7);
	STEP(END, 110, 7);

	struct result result = collect(recording);

	assert_outcomes(result, [WAIT_FINISHED] = 1);
	assert_int_equal(result.waits.total_ns, 100);
}

TEST(each_cpus_idle_task_waits_on_its_own)
{
	AUTO_RECORDING *recording = recording__new();

	recording__contention_events(recording);
	STEP(BEGIN, 10, 0, .cpu = 0, .value = AS_SPINLOCK);
	STEP(BEGIN, 11, 0, .cpu = 1, .value = AS_SPINLOCK);
	STEP(END, 20, 0, .cpu = 0);
	STEP(END, 31, 0, .cpu = 1);

	struct result result = collect(recording);

	assert_outcomes(result, [WAIT_FINISHED] = 2);
	assert_int_equal(result.waits.total_ns, 30);
}

TEST(waits_at_the_edges_are_unfinished_and_one_with_a_result_has_failed)
{
	AUTO_RECORDING *recording = recording__new();

	recording__contention_events(recording);
	STEP(END, 5, 7);
	STEP(BEGIN, 10, 7, .value = AS_READER);
	STEP(END, 20, 7, .value = -4);
	STEP(END, 25, 7);
	STEP(BEGIN, 30, 7, .value = AS_READER);
	assert_outcomes(
		collect(recording), [WAIT_FAILED] = 1, [WAIT_UNFINISHED] = 2, [WAIT_BROKEN] = 1);
}

TEST(no_wait_is_invented_across_a_gap_on_another_cpu)
{
	AUTO_RECORDING *recording = recording__new();

	recording__contention_events(recording);
	STEP(BEGIN, 10, 7, .value = AS_MUTEX);
	STEP(END, 90, 7);
	STEP(BEGIN, 100, 7, .value = AS_MUTEX);
	STEP(END, 103, 7);
	recording__lost(recording, .cpu = 1, .time = 50, .count = 2);

	struct result result = collect(recording);

	assert_outcomes(result, [WAIT_FINISHED] = 1, [WAIT_VOIDED] = 1);
	assert_int_equal(result.waits.total_ns, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_reader_waits_too_and_a_lock_that_never_sends_acquired_is_not_broken),
		cmocka_unit_test(contended_and_then_release_is_a_failed_wait),
		cmocka_unit_test(an_address_that_is_reused_keeps_both_names),
		cmocka_unit_test(a_mutex_that_begins_twice_waits_once_but_a_spinlock_is_broken),
		cmocka_unit_test(a_semaphore_waits_once_though_it_spins_for_its_own_spinlock),
		cmocka_unit_test(each_cpus_idle_task_waits_on_its_own),
		cmocka_unit_test(
			waits_at_the_edges_are_unfinished_and_one_with_a_result_has_failed),
		cmocka_unit_test(no_wait_is_invented_across_a_gap_on_another_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
