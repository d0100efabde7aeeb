// SPDX-License-Identifier: GPL-2.0-only
/* Recordings that have only the calls of futex(), as those of format 1 do. */
#include <errno.h>
#include <linux/futex.h>

#include "lock/profile.h"
#include "tests/unit/support/opened.h"

enum {
	ENTER,
	EXIT
};

enum {
	WAITER = 7,
	HOLDER = 8,
	MS = 1000000,
	NOT_GLIBCS_VALUE = 5,
};

struct futex_payload {
	u64 common, address, operation;
	s64 value; /* or the result */
};

static struct recording *new_recording(void)
{
	struct recording *recording = recording__new();

	recording__event(recording, .name = "syscalls:sys_enter_futex",
			 .fields = FIELD("u32 * uaddr", 8, 8, 0) FIELD("int op", 16, 8, 0)
				 FIELD("u32 val", 24, 8, 0));
	recording__event(recording, .name = "syscalls:sys_exit_futex",
			 .fields = FIELD("long ret", 24, 8, 1));
	return recording;
}

static void call(struct recording *recording, u32 tid, u64 from, u64 until, u64 operation,
		 s64 value, s64 result)
{
	struct futex_payload payload = { 0, 0x1000, operation, value };

	recording__sample(recording, .event = ENTER, .cpumode = PERF_RECORD_MISC_USER,
			  .pid = WAITER, .tid = tid, .time = from, .raw = BYTES_OF(payload));
	payload.value = result;
	recording__sample(recording, .event = EXIT, .cpumode = PERF_RECORD_MISC_USER, .pid = WAITER,
			  .tid = tid, .time = until, .raw = BYTES_OF(payload));
}

/* The waiter sleeps for a millisecond, until the holder wakes it. */
static void sleep_at(struct recording *recording, u64 time, s64 value)
{
	call(recording, WAITER, time, time + MS, FUTEX_WAIT_PRIVATE, value, 0);
	call(recording, HOLDER, time + MS - 20, time + MS - 10, FUTEX_WAKE_PRIVATE, 1, 1);
}

/* Of all waits, whether they are for a lock or not. */
static struct durations collect(struct recording *recording)
{
	OPEN_SESSION(session, recording, 2);
	GUARD(lock_profile__exit) struct lock_profile profile = { 0 };
	struct durations waits = { 0 };

	assert_succeeds(
		lock_profile__collect(&profile, session_input, &(struct execution_options){ 0 }));
	assert_true(profile.execution.has_futexes);
	map__for_each(entry, &profile.totals.tallies)
		durations__add(&waits, &entry->value.waits);
	return waits;
}

TEST(a_call_that_returns_at_once_is_no_wait)
{
	AUTO_RECORDING *recording = new_recording();

	call(recording, WAITER, MS, MS + 500, FUTEX_WAIT_PRIVATE, MUTEX_CONTENDED, -EAGAIN);
	call(recording, WAITER, 2 * MS, 2 * MS + 500, FUTEX_WAKE_PRIVATE, 1, 0);
	sleep_at(recording, 10 * MS, MUTEX_CONTENDED);

	struct durations waits = collect(recording);

	assert_int_equal(waits.count, 1);
	assert_int_equal(waits.total_ns, MS);
}

TEST(the_time_between_two_waits_is_not_counted)
{
	AUTO_RECORDING *recording = new_recording();

	for (u64 round = 1; round <= 3; round++)
		sleep_at(recording, round * 10 * MS, NOT_GLIBCS_VALUE);

	struct durations waits = collect(recording);

	assert_int_equal(waits.count, 3);
	assert_int_equal(waits.total_ns, 3 * MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_call_that_returns_at_once_is_no_wait),
		cmocka_unit_test(the_time_between_two_waits_is_not_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
