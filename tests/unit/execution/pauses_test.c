// SPDX-License-Identifier: GPL-2.0-only
#include "execution/reader/kernel_locks.h"

#include "execution/passes/totals.h"
#include "tests/unit/support/opened.h"

enum {
	SPINLOCK = 0x1000,
	RWSEM = 0x2000,
};

static void step(struct kernel_locks *locks, u64 time, enum lock_step step, u64 address)
{
	kernel_locks__step(locks, time,
			   &(struct lock_event){
				   .address = address,
				   .step = step,
				   .type = address == SPINLOCK ? LOCK_SPINLOCK : LOCK_RWSEM_WRITE,
			   });
}

static void wait_for(struct kernel_locks *locks, u64 address, u64 time, u64 ns)
{
	step(locks, time, STEP_WAIT, address);
	step(locks, time + ns, STEP_OBTAIN, address);
}

TEST(waits_for_spinlocks_go_on_through_a_pause_at_the_rate_before_it)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "dummy", .lacks_stamps = true);
	recording__record(recording, PERF_RECORD_THROTTLE, (struct built_words)WORDS(0, 0, 0));
	OPEN_SESSION(session, recording, 1);
	GUARD(execution__exit)
	struct execution execution = { session_input, session, .filter = &session_input->filter,
				       .end = UINT64_MAX };
	GUARD(wait_totals__exit) struct wait_totals totals = { 0 };
	GUARD(kernel_locks__exit) struct kernel_locks locks = { 0 };

	wait_totals__add_pass(&totals, &execution);
	kernel_locks__init(&locks, &execution, false);
	for (u64 time = 1000; time < 2000; time += 100)
		wait_for(&locks, SPINLOCK, time, 7);
	wait_for(&locks, RWSEM, 1950, 20);
	step(&locks, 1990, STEP_WAIT, SPINLOCK); /* its end falls in the pause */
	step(&locks, 2000, STEP_PAUSE, 0);
	wait_for(&locks, SPINLOCK, 2001, 500); /* the events are not all off yet */
	step(&locks, 5000, STEP_RESUME, 0);
	step(&locks, 5001, STEP_OBTAIN, SPINLOCK);
	kernel_locks__finish(&locks, 6000);

	assert_int_equal(map__count(&totals.tallies), 2);
	assert_int_equal(totals.tallies.entries.items[0].value.waits.count, 40);
	assert_int_equal(totals.tallies.entries.items[0].value.waits.total_ns, 40 * 7);
	assert_int_equal(totals.tallies.entries.items[0].value.estimated_ns, 30 * 7);
	assert_int_equal(totals.tallies.entries.items[1].value.waits.count, 1);
	assert_int_equal(execution.paused_ns, 3000);
	assert_int_equal(totals.outcomes[WAIT_BROKEN] + totals.outcomes[WAIT_UNFINISHED], 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waits_for_spinlocks_go_on_through_a_pause_at_the_rate_before_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
