// SPDX-License-Identifier: GPL-2.0-only
/* One scan feeds the analyses of lock, c2c and report, and two recordings can be open at once. */
#include "c2c/timer_scan.h"
#include "lock/profile.h"
#include "report/report.h"
#include "tests/unit/support/lock_events.h"
#include "tests/unit/support/opened.h"

enum {
	PERIOD = 1000
};

/* In each round, thread 7 waits for a lock, while threads 8 and 9 are sampled on two CPUs. */
static struct recording *mixed(u32 rounds, u64 wait_ns)
{
	struct recording *recording = recording__new();

	recording__contention_events(recording);

	u32 timer = recording__event(recording, .name = "cpu-clock",
				     .attr = { .type = PERF_TYPE_SOFTWARE,
					       .config = PERF_COUNT_SW_CPU_CLOCK,
					       .sample_type = USUAL_FIELDS | PERF_SAMPLE_REGS_USER,
					       .sample_regs_user = 1 });

	for (u64 time = PERIOD; rounds--; time += PERIOD) {
		recording__lock_event(recording, BEGIN, time, 7, .address = 0x1000,
				      .value = AS_SPINLOCK);
		for (u32 cpu = 0; cpu < 2; cpu++)
			recording__sample(recording, .event = timer, .pid = 8, .tid = 8 + cpu,
					  .cpu = cpu, .time = time + 1 + cpu, .period = PERIOD,
					  .ip = 0x4000, .user_registers = WORDS(0));
		recording__lock_event(recording, END, time + wait_ns, 7, .address = 0x1000);
	}
	return recording;
}

struct analyses {
	struct lock_profile locks;
	struct evidence sharing;
	struct conflicts conflicts;
	struct report profile;
	struct scan scan;
};

static void analyses__subscribe(struct analyses *all, struct analysis_input *input)
{
	*all = (struct analyses){ .sharing = { .input = input, .line_size = 64 },
				  .scan.session = input->session };
	assert_succeeds(lock_profile__subscribe(&all->locks, input,
						&(struct execution_options){ 0 }, &all->scan));
	timer_scan__subscribe(&all->sharing, &all->conflicts, &all->scan);
	assert_succeeds(
		report__subscribe(&all->profile, input, &(struct report_options){ 0 }, &all->scan));
}

static void analyses__exit(struct analyses *all)
{
	scan__exit(&all->scan);
	report__exit(&all->profile);
	conflicts__exit(&all->conflicts);
	evidence__exit(&all->sharing);
	lock_profile__exit(&all->locks);
}

static void assert_results(const struct analyses *all, u64 rounds, u64 wait_ns)
{
	const struct report_table *tables = all->profile.tables.items;
	struct durations waits = { 0 };

	map__for_each(entry, &all->locks.totals.tallies)
		durations__add(&waits, &entry->value.waits);
	assert_int_equal(all->locks.totals.outcomes[WAIT_FINISHED], rounds);
	assert_int_equal(waits.total_ns, rounds * wait_ns);

	assert_int_equal(all->sharing.timer.samples, 2 * rounds);
	assert_between(all->sharing.timer.parallel, 2 * rounds - 2, 2 * rounds);

	assert_int_equal(all->profile.tables.count, 3);
	assert_int_equal(tables[0].shown.samples, rounds);
	assert_string_equal(tables[2].name, "cpu-clock");
	assert_int_equal(tables[2].shown.period, 2 * rounds * PERIOD);
}

TEST(each_recording_gives_all_three_results_from_one_scan)
{
	AUTO_RECORDING *long_run = mixed(30000, 500);
	AUTO_RECORDING *short_run = mixed(40, 70);
	OPEN_INPUT(before, long_run, 3, NULL);
	OPEN_INPUT(after, short_run, 1, NULL);
	GUARD(analyses__exit) struct analyses first, second;

	analyses__subscribe(&first, before);
	analyses__subscribe(&second, after);
	assert_succeeds(scan__run(&second.scan));
	assert_succeeds(scan__run(&first.scan));
	assert_results(&first, 30000, 500);
	assert_results(&second, 40, 70);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_recording_gives_all_three_results_from_one_scan),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
