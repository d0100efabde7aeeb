// SPDX-License-Identifier: GPL-2.0-only
#include "session/scan.h"

#include "session/segment.h"
#include "tests/unit/support/opened.h"

static const unsigned int thread_counts[] = { 1, 2, 7 };

struct sums {
	u64 samples[2], periods[2];
};

static void add_sample(void *worker, const struct sample *sample, struct scan_thread *thread UNUSED)
{
	struct sums *sums = worker;

	sums->samples[sample->stamp.evsel->index]++;
	sums->periods[sample->stamp.evsel->index] += sample->period;
}

static void merge_sums(void *context, void *worker)
{
	struct sums *all = context, *part = worker;

	for (size_t i = 0; i < ARRAY_SIZE(all->samples); i++) {
		all->samples[i] += part->samples[i];
		all->periods[i] += part->periods[i];
	}
}

static struct scan_consumer summing(struct sums *sums)
{
	return (struct scan_consumer){ sums, sizeof(*sums), .visit_sample = add_sample,
				       .finish_worker = merge_sums };
}

static struct sums sum_up(struct session *session)
{
	struct sums sums = { 0 };
	const struct scan_consumer consumer = summing(&sums);

	assert_succeeds(session__scan(session, &consumer));
	return sums;
}

/* Each sample's ip is its place in the file. */
struct order {
	u64 time, place, count;
	u64 fail_at;
	bool is_wrong;
};

static void keep_place(void *worker UNUSED, const struct sample *sample, struct scan_thread *thread)
{
	*(u64 *)scan_thread__queue(thread, sample->stamp.time, sizeof(u64)) = sample->ip;
}

static struct error *check_order(void *context, u64 time, const void *item, size_t size)
{
	struct order *order = context;
	u64 place = *(const u64 *)item;

	order->is_wrong |= size != sizeof(u64) || time < order->time ||
			   (time == order->time && place <= order->place);
	order->time = time;
	order->place = place;
	return ++order->count == order->fail_at ? error__new("enough") : NULL;
}

static struct error *scan_in_order(struct session *session, struct order *order)
{
	return session__scan(session, &(struct scan_consumer){ order, .visit_sample = keep_place,
							       .consume = check_order });
}

enum {
	MANY_SAMPLES = 200000
};

/* Rings are written out in stretches of random length, and many samples share a time. */
static struct recording *record_rings(u64 seed)
{
	struct recording *recording = recording__new();
	u64 clocks[5] = { 1, 1, 1, 1, 1 };

	recording__event(recording, .name = "cpu-clock");
	for (u64 place = 1; place <= MANY_SAMPLES;) {
		u32 cpu = seed__draw(&seed, ARRAY_SIZE(clocks));

		for (u32 left = seed__draw(&seed, 9000); left && place <= MANY_SAMPLES; left--) {
			clocks[cpu] += seed__draw(&seed, 3);
			recording__sample(recording, .pid = 1, .cpu = cpu, .time = clocks[cpu],
					  .ip = place++, .period = 3);
		}
	}
	return recording;
}

TEST(every_sample_comes_once_and_in_order_on_any_number_of_threads)
{
	AUTO_RECORDING *recording = record_rings(1);

	for (size_t i = 0; i < ARRAY_SIZE(thread_counts); i++) {
		OPEN_SESSION(session, recording, thread_counts[i]);
		struct order order = { 0 }, cut_short = { .fail_at = 5000 };

		assert_int_equal(session->totals.by_event[0].samples, MANY_SAMPLES);
		assert_int_equal(sum_up(session).periods[0], 3 * MANY_SAMPLES);
		assert_succeeds(scan_in_order(session, &order));
		assert_false(order.is_wrong);
		assert_int_equal(order.count, MANY_SAMPLES);
		assert_outcome(scan_in_order(session, &cut_short), "enough");
		assert_int_equal(cut_short.count, 5000);
	}
}

static bool is_first_event(void *context UNUSED, const struct evsel *evsel)
{
	return evsel->index == 0;
}

static bool is_second_event(void *context UNUSED, const struct evsel *evsel)
{
	return evsel->index == 1;
}

TEST(consumers_share_one_pass_and_one_order_and_get_only_their_events)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cycles");
	recording__event(recording, .name = "faults");
	for (u64 place = 1; place <= 30000; place++)
		recording__sample(recording, .event = place % 3 == 0, .pid = 1,
				  .time = place % 10000 + 1, .ip = place);

	for (size_t i = 0; i < ARRAY_SIZE(thread_counts); i++) {
		OPEN_SESSION(session, recording, thread_counts[i]);
		AUTO_SCAN scan = { .session = session };
		struct sums sums = { 0 };
		struct order order = { 0 };
		struct scan_consumer consumer = summing(&sums);

		consumer.wants_event = is_second_event;
		scan__add(&scan, &consumer);
		consumer = (struct scan_consumer){ &order, .wants_event = is_first_event,
						   .visit_sample = keep_place,
						   .consume = check_order };
		scan__add(&scan, &consumer);
		consumer.wants_event = is_second_event;
		scan__add(&scan, &consumer);
		assert_succeeds(scan__run(&scan));

		assert_int_equal(sums.samples[0], 0);
		assert_int_equal(sums.samples[1], 10000);
		assert_int_equal(order.count, 30000);
		assert_false(order.is_wrong);
	}
}

TEST(a_payload_that_looks_like_records_does_not_fool_the_first_pass)
{
	static struct perf_event_header decoys[4096];
	AUTO_RECORDING *recording = recording__new();
	const size_t samples = 3 * (size_t)SEGMENT_SIZE / sizeof(decoys);

	for (size_t i = 0; i < ARRAY_SIZE(decoys); i++)
		decoys[i] =
			(struct perf_event_header){ RECORD_FINISHED_ROUND, 0, sizeof(decoys[i]) };
	recording__event(recording, .name = "cpu-clock",
			 .attr.sample_type = USUAL_FIELDS | PERF_SAMPLE_RAW);
	for (size_t i = 0; i < samples; i++)
		recording__sample(recording, .pid = 1, .time = i + 1, .raw = BYTES_OF(decoys));
	OPEN_SESSION(session, recording, 2);

	assert_int_equal(session->totals.records, samples);
	assert_int_equal(sum_up(session).samples[0], samples);
}

TEST(a_leaders_counters_become_periods_across_chunks)
{
	AUTO_RECORDING *recording = recording__new();
	const struct perf_event_attr attr = {
		.sample_type = USUAL_FIELDS | PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID,
	};
	const u64 samples = 20000;

	recording__event(recording, .name = "cycles", .attr = attr);
	recording__event(recording, .name = "faults", .attr = attr);
	recording__group(recording, NULL, 0, 2);
	for (u64 i = 1; i <= samples; i++)
		recording__sample(recording, .pid = 1, .time = i,
				  .counters = WORDS(1000 * i, i / 10));

	for (size_t i = 0; i < ARRAY_SIZE(thread_counts); i++) {
		OPEN_SESSION(session, recording, thread_counts[i]);
		struct sums sums = sum_up(session);

		assert_int_equal(sums.samples[0], samples);
		assert_int_equal(sums.periods[0], 1000 * samples);
		assert_int_equal(sums.samples[1], samples / 10);
		assert_int_equal(sums.periods[1], samples / 10);
	}
}

TEST(a_gap_runs_from_its_cpus_last_record_and_losses_count_once)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__sample(recording, .pid = 1, .cpu = 0, .time = 10);
	recording__sample(recording, .pid = 1, .cpu = 1, .time = 18);
	recording__lost(recording, .cpu = 0, .time = 20, .count = 5);
	recording__lost(recording, .count = 5, .is_samples = true);
	OPEN_SESSION(session, recording, 1);

	assert_int_equal(session->totals.lost, 5);
	assert_true(session__has_note(session, "overflowed 1 time, and lost 5 events"));
	assert_false(session__has_gap(session, 1, 10));
	assert_true(session__has_gap(session, 11, 12));
	assert_false(session__has_gap(session, 20, 99));
}

TEST(a_ring_that_was_full_at_the_end_leaves_an_open_gap)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__sample(recording, .pid = 1, .time = 10);
	recording__lost(recording, .count = 5, .is_samples = true);
	OPEN_SESSION(session, recording, 1);

	assert_false(session__has_gap(session, 1, 10));
	assert_true(session__has_gap(session, 500, 501));
}

TEST(a_damaged_sample_is_left_out_and_counted)
{
	AUTO_RECORDING *recording = recording__new();

	recording__event(recording, .name = "cpu-clock");
	recording__record(recording, PERF_RECORD_SAMPLE, (struct built_words)WORDS(EVENT_ID(0)));
	recording__sample(recording, .pid = 1, .time = 10);
	OPEN_SESSION(session, recording, 1);

	assert_int_equal(sum_up(session).samples[0], 1);
	assert_true(session__has_note(session, "left out 1 damaged sample"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_sample_comes_once_and_in_order_on_any_number_of_threads),
		cmocka_unit_test(consumers_share_one_pass_and_one_order_and_get_only_their_events),
		cmocka_unit_test(a_payload_that_looks_like_records_does_not_fool_the_first_pass),
		cmocka_unit_test(a_leaders_counters_become_periods_across_chunks),
		cmocka_unit_test(a_gap_runs_from_its_cpus_last_record_and_losses_count_once),
		cmocka_unit_test(a_ring_that_was_full_at_the_end_leaves_an_open_gap),
		cmocka_unit_test(a_damaged_sample_is_left_out_and_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
