// SPDX-License-Identifier: GPL-2.0-only
#include "session/thread_states.h"

#include "tests/unit/support/opened.h"

static void assert_totals(const struct thread_states *states, u32 tid, u64 running, u64 preempted,
			  u64 asleep)
{
	const struct thread_history *thread = thread_states__of(
		states, machine__task_at(states->session->machine, tid, UINT64_MAX));

	assert_int_equal(thread->total_ns[THREAD_RUNNING], running);
	assert_int_equal(thread->total_ns[THREAD_PREEMPTED], preempted);
	assert_int_equal(thread->total_ns[THREAD_ASLEEP], asleep);
}

/* Thread 2 moves between two CPUs, whose records stand apart in the file, and is renamed. */
TEST(a_thread_is_followed_from_its_fork_to_its_exit_or_the_end)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "dummy", .attr.context_switch = 1);
	recording__switch(recording, SWITCH_IN, .pid = 1, .tid = 2, .cpu = 1, .time = 160);
	recording__comm(recording, .pid = 1, .tid = 2, .cpu = 1, .time = 165, .name = "worker");
	recording__switch(recording, SWITCH_PREEMPTED, .pid = 1, .tid = 2, .cpu = 1, .time = 170);
	recording__switch(recording, SWITCH_IN, .pid = 1, .tid = 2, .cpu = 1, .time = 173);
	recording__exit(recording, .pid = 1, .tid = 2, .parent_pid = 1, .cpu = 1, .time = 180);
	recording__switch(recording, SWITCH_TO_SLEEP, .pid = 1, .tid = 2, .cpu = 1, .time = 181);
	recording__switch(recording, SWITCH_IN, .pid = 1, .time = 90);
	recording__fork(recording, .pid = 1, .tid = 2, .parent_pid = 1, .time = 100);
	recording__switch(recording, SWITCH_TO_SLEEP, .pid = 1, .time = 105);
	recording__switch(recording, SWITCH_IN, .pid = 1, .tid = 2, .time = 106);
	recording__switch(recording, SWITCH_TO_SLEEP, .pid = 1, .tid = 2, .time = 120);
	recording__sample(recording, .pid = 9, .time = 300);

	OPEN_SESSION(session, recording, 2);
	GUARD(thread_states__exit) struct thread_states states = { 0 };
	AUTO_SCAN scan = { .session = session };

	thread_states__subscribe(&states, &scan);
	assert_succeeds(scan__run(&scan));
	assert_totals(&states, 2, 14 + 10 + 7, 6 + 3, 40);
	assert_totals(&states, 1, 15, 0, 195);
	assert_totals(&states, 9, 0, 0, 0);
}

/* The kernel ends the leader first, and gives its id to thread 2, whose own id gets no exit. */
TEST(a_thread_that_executes_a_program_goes_on_under_its_leaders_id)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "dummy", .attr.context_switch = 1);
	recording__comm(recording, .pid = 1, .time = 90, .name = "first", .is_exec = true);
	recording__fork(recording, .pid = 1, .tid = 2, .parent_pid = 1, .time = 100);
	recording__fork(recording, .pid = 1, .tid = 3, .parent_pid = 1, .time = 101);
	recording__switch(recording, SWITCH_IN, .pid = 1, .tid = 2, .time = 105);
	recording__exit(recording, .pid = 1, .tid = 3, .time = 110);
	recording__exit(recording, .pid = 1, .time = 111);
	recording__comm(recording, .pid = 1, .time = 120, .name = "second", .is_exec = true);
	recording__switch(recording, SWITCH_TO_SLEEP, .pid = 1, .time = 130);
	recording__sample(recording, .pid = 9, .time = 300);

	OPEN_SESSION(session, recording, 1);
	GUARD(thread_states__exit) struct thread_states states = { 0 };
	AUTO_SCAN scan = { .session = session };

	thread_states__subscribe(&states, &scan);
	assert_succeeds(scan__run(&scan));
	assert_totals(&states, 1, 25, 5, 170);
	assert_totals(&states, 2, 25, 5, 170);
}

struct observer {
	const struct thread_states *states;
	u64 asleep, running;
};

static void queue_sample(void *worker UNUSED, const struct sample *sample,
			 struct scan_thread *thread)
{
	scan_thread__queue(thread, sample->stamp.time, 0);
}

static struct error *look_at_thread(void *context, u64 time, const void *item UNUSED,
				    size_t size UNUSED)
{
	struct observer *observer = context;
	const struct task *task = machine__task_at(observer->states->session->machine, 2, time);
	enum thread_state state = thread_states__of(observer->states, task)->state;

	observer->asleep += state == THREAD_ASLEEP;
	observer->running += state == THREAD_RUNNING;
	return NULL;
}

/* The switches fill chunks of their own, which have no sample. */
TEST(another_consumer_sees_each_state_at_the_time_of_its_own_items)
{
	AUTO_RECORDING *recording = recording__new();
	const u64 rounds = 10000;

	recording__event(recording, .name = "cpu-clock", .attr.context_switch = 1);
	for (u64 i = 1; i <= rounds; i++)
		recording__sample(recording, .pid = 1, .time = 10 * i + (i % 4 ? 7 : 2));
	for (u64 i = 1; i <= rounds; i++) {
		recording__switch(recording, SWITCH_IN, .pid = 2, .cpu = 1, .time = 10 * i);
		recording__switch(recording, SWITCH_TO_SLEEP, .pid = 2, .cpu = 1,
				  .time = 10 * i + 5);
	}

	OPEN_SESSION(session, recording, 3);
	GUARD(thread_states__exit) struct thread_states states = { 0 };
	struct observer observer = { .states = &states };
	AUTO_SCAN scan = { .session = session };

	thread_states__subscribe(&states, &scan);
	scan__add(&scan, &(struct scan_consumer){ &observer, .visit_sample = queue_sample,
						  .consume = look_at_thread });
	assert_succeeds(scan__run(&scan));
	assert_int_equal(observer.running, rounds / 4);
	assert_int_equal(observer.asleep, rounds - rounds / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_is_followed_from_its_fork_to_its_exit_or_the_end),
		cmocka_unit_test(a_thread_that_executes_a_program_goes_on_under_its_leaders_id),
		cmocka_unit_test(another_consumer_sees_each_state_at_the_time_of_its_own_items),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
