// SPDX-License-Identifier: GPL-2.0-only
#include "session/scan.h"
#include "tests/unit/support/opened.h"

enum {
	SAMPLES = 300000, /* enough for several segments */
	REMAPPED_AT = 100001,
	RENAMED_AT = 200001,
};

/*
 * One thread stays at one address. A second file is mapped there, and then the thread is renamed.
 */
static const char *write_recording(struct recording *recording)
{
	u32 clock = recording__event(recording, .name = "cpu-clock");

	recording__comm(recording, .pid = 1, .name = "before");
	recording__mmap(recording, .pid = 1, .start = 0x1000, .length = 0x1000, .path = "/bin/x");
	for (u64 time = 1; time <= SAMPLES; time++) {
		if (time == REMAPPED_AT)
			recording__mmap(recording, .pid = 1, .time = 2 * time - 1, .start = 0x1000,
					.length = 0x1000, .path = "/bin/y");
		if (time == RENAMED_AT)
			recording__comm(recording, .pid = 1, .time = 2 * time - 1, .name = "after");
		recording__sample(recording, .event = clock, .pid = 1, .time = 2 * time,
				  .ip = 0x1010, .period = 3);
	}
	return recording__write(recording);
}

struct tally {
	u64 visits, samples, period;
	u64 in_second_file, after_renaming;
};

static void visit(void *context, const struct sample *sample, struct scan_thread *thread)
{
	struct tally *tally = context;
	const struct task *task = resolver__task(&thread->resolver, &sample->stamp);
	const struct mapping *mapping =
		resolver__mapping(&thread->resolver, task->space, sample->ip, sample->stamp.time);

	tally->visits++;
	tally->samples += thread->samples;
	tally->period += sample->period;
	tally->in_second_file +=
		strcmp(mapping->dso->identity.path, "/bin/y") ? 0 : thread->samples;
	tally->after_renaming += strcmp(task->comm, "after") ? 0 : thread->samples;
}

static u64 count_visits(bool takes_sums)
{
	AUTO_RECORDING *recording = recording__new();
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	AUTO_SESSION *session = NULL;
	struct tally tally = { 0 };

	assert_succeeds(session__open(
		&(struct session_options){
			.input = write_recording(recording), .threads = 1, .sums_samples = true },
		&notes, &session));
	assert_succeeds(session__scan(session, &(struct scan_consumer){ .context = &tally,
									.takes_sums = takes_sums,
									.visit_sample = visit }));
	assert_int_equal(tally.samples, SAMPLES);
	assert_int_equal(tally.period, 3 * SAMPLES);
	assert_int_equal(tally.in_second_file, SAMPLES - REMAPPED_AT + 1);
	assert_int_equal(tally.after_renaming, SAMPLES - RENAMED_AT + 1);
	return tally.visits;
}

TEST(only_segments_in_which_something_changed_are_read_again)
{
	assert_in_range(count_visits(true), 1, SAMPLES * 2 / 3);
}

TEST(other_consumers_get_every_sample)
{
	assert_int_equal(count_visits(false), SAMPLES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_segments_in_which_something_changed_are_read_again),
		cmocka_unit_test(other_consumers_get_every_sample),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
