// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/overlap.h"

#include "c2c/thresholds.h"

enum {
	LONGEST_LOOK_BACK = 512 /* This many earlier samples bound the work for each one. */
};

struct cpu_pair {
	u32 later, earlier;
};

struct pair_counts {
	u64 within_instant, within_period;
};

DEFINE_MAP(counts_by_cpus, struct cpu_pair, struct pair_counts);
DEFINE_MAP(count_by_cpu, u32, u64);

/* How many of a thread's samples show the second use, and how many write it. */
struct thread_counts {
	u32 uses, writes;
};

struct overlap_tester {
	u64 lengths[SCALE_WHOLE_RUN];

	/* That a sample of another thread falls on another CPU, and within the scale before. */
	double chances[SCALE_WHOLE_RUN];

	/* Timers tick in step, so two CPUs may never be sampled within an instant, or always. */
	struct counts_by_cpus phases;
	bool is_timed;

	struct thread_counts *threads; /* all zeros between tests */
};

/* Where the recording has no CPUs, each thread is taken to have its own. */
static u32 cpu_of(const struct line_sample *sample)
{
	return sample->cpu == ID_UNKNOWN ? ~sample->thread : sample->cpu;
}

static double count_close_pairs(const line_sample_list *samples, u64 length)
{
	GUARD(count_by_cpu__exit) struct count_by_cpu window = { 0 };
	const struct line_sample *oldest = samples->items;
	u64 pairs = 0;

	vector__for_each(sample, samples) {
		for (; sample->time - oldest->time > length; oldest++)
			--*count_by_cpu__at(&window, cpu_of(oldest));
		pairs += (u64)(sample - oldest) - (*count_by_cpu__at(&window, cpu_of(sample)))++;
	}
	return (double)pairs;
}

static double count_cross_pairs(struct overlap_tester *tester, const line_sample_list *samples)
{
	double pairs = 0;

	vector__for_each(sample, samples)
		tester->threads[sample->thread].uses++;
	vector__for_each(sample, samples)
		pairs += (double)(samples->count - tester->threads[sample->thread].uses);
	vector__for_each(sample, samples)
		tester->threads[sample->thread].uses = 0;
	return pairs;
}

static void find_phases(struct overlap_tester *tester, const line_sample_list *samples)
{
	vector__for_each(sample, samples) {
		for (const struct line_sample *earlier = sample;
		     earlier > samples->items && sample - earlier < LONGEST_LOOK_BACK &&
		     sample->time - (--earlier)->time <= tester->lengths[SCALE_PERIOD];) {
			if (!line_samples__are_apart(sample, earlier))
				continue;

			struct pair_counts *counts = counts_by_cpus__at(
				&tester->phases, (struct cpu_pair){ sample->cpu, earlier->cpu });

			counts->within_period++;
			counts->within_instant +=
				sample->time - earlier->time <= tester->lengths[SCALE_INSTANT];
		}
	}
}

struct overlap_tester *overlap_tester__new(const struct evidence *evidence,
					   const line_sample_list *samples)
{
	struct overlap_tester *tester = xcalloc(1, sizeof(*tester));

	tester->threads = xcalloc(machine__task_count(evidence->input->session->machine),
				  sizeof(*tester->threads));
	tester->is_timed = evidence->is_timed;
	tester->lengths[SCALE_INSTANT] = evidence->period_ns / INSTANTS_PER_PERIOD;

	double cross_pairs = count_cross_pairs(tester, samples);

	for (enum time_scale scale = SCALE_PERIOD; scale < SCALE_WHOLE_RUN; scale++) {
		tester->lengths[scale] = evidence->period_ns << 2 * (scale - SCALE_PERIOD);
		tester->chances[scale] =
			count_close_pairs(samples, tester->lengths[scale]) / MAX(cross_pairs, 1);
	}
	if (tester->is_timed)
		find_phases(tester, samples);
	return tester;
}

void overlap_tester__delete(struct overlap_tester *tester)
{
	counts_by_cpus__exit(&tester->phases);
	free(tester->threads);
	free(tester);
}

u64 overlap_tester__length(const struct overlap_tester *tester, enum time_scale scale)
{
	return tester->lengths[scale];
}

/* Of the pairs of these two CPUs that are within a period, the share that is within an instant. */
static double instant_share(const struct overlap_tester *tester, const struct line_sample *later,
			    const struct line_sample *earlier)
{
	const struct pair_counts *counts = counts_by_cpus__find(
		&tester->phases, (struct cpu_pair){ later->cpu, earlier->cpu });

	if (!tester->is_timed)
		return 1.0 / INSTANTS_PER_PERIOD;
	return counts ? (double)counts->within_instant / (double)counts->within_period : 0;
}

static void observe(const struct overlap_tester *tester, struct overlap *overlap,
		    const struct line_sample *sample, const struct latest_samples *latest)
{
	const struct line_sample *earlier = latest_samples__of_other_cpu(latest, sample);

	if (!earlier)
		return;

	u64 lag = sample->time - earlier->time;

	for (enum time_scale scale = 0; scale < SCALE_WHOLE_RUN; scale++)
		overlap->observed[scale] += lag <= tester->lengths[scale];
	if (lag <= tester->lengths[SCALE_PERIOD])
		overlap->expected[SCALE_INSTANT] += instant_share(tester, sample, earlier);
}

static bool stays(const struct overlap_tester *tester, const struct line_sample *sample,
		  const struct latest_samples *latest)
{
	const struct line_sample *own = latest->last && latest->last->thread == sample->thread
						? latest->last
						: latest->other;

	return own && own->thread == sample->thread &&
	       2 * (sample->time - own->time) <= 3 * tester->lengths[SCALE_PERIOD];
}

static bool writes(const struct line_sample *sample, struct byte_use use)
{
	return sample->written & use.bytes;
}

static bool shows(const struct line_sample *sample, struct byte_use use)
{
	return (use.only_writes ? sample->written : sample->used) & use.bytes;
}

static void expect(const struct overlap_tester *tester, struct overlap *overlap, u32 own, u32 all)
{
	overlap->first_count++;
	overlap->own_pairs += own;
	overlap->cross_pairs += all - own;
	for (enum time_scale scale = SCALE_PERIOD; scale < SCALE_WHOLE_RUN; scale++)
		overlap->expected[scale] += MIN((all - own) * tester->chances[scale], 1);
}

struct overlap overlap_tester__run(struct overlap_tester *tester, const struct line_sample *samples,
				   size_t count, struct byte_use first, struct byte_use second)
{
	const struct line_sample *end = samples + count;
	struct latest_samples latest_use = { 0 }, latest_write = { 0 }, latest_first = { 0 };
	struct thread_counts all = { 0 };
	struct overlap overlap = { 0 };

	for (const struct line_sample *sample = samples; sample < end; sample++) {
		tester->threads[sample->thread].uses += shows(sample, second);
		tester->threads[sample->thread].writes += writes(sample, second);
		all.uses += shows(sample, second);
		all.writes += writes(sample, second);
	}
	for (const struct line_sample *sample = samples; sample < end; sample++) {
		const struct thread_counts *own = &tester->threads[sample->thread];

		if (writes(sample, first)) {
			/* A sample makes no pair with itself. */
			expect(tester, &overlap, own->uses - shows(sample, second),
			       all.uses - shows(sample, second));
			observe(tester, &overlap, sample, &latest_use);
		} else if (shows(sample, first)) {
			expect(tester, &overlap, own->writes, all.writes);
			observe(tester, &overlap, sample, &latest_write);
		}
		if (shows(sample, first)) {
			bool has_stayed = stays(tester, sample, &latest_first);

			overlap.stays += has_stayed;
			overlap.in_short_tasks += sample->is_repeated && !has_stayed;
			latest_samples__add(&latest_first, sample);
		}
		if (shows(sample, second))
			latest_samples__add(&latest_use, sample);
		if (writes(sample, second))
			latest_samples__add(&latest_write, sample);
	}
	for (const struct line_sample *sample = samples; sample < end; sample++)
		tester->threads[sample->thread] = (struct thread_counts){ 0 };
	overlap.second_count = all.uses;
	return overlap;
}

void overlap__add(struct overlap *sum, const struct overlap *part)
{
	for (enum time_scale scale = 0; scale < SCALE_WHOLE_RUN; scale++) {
		sum->observed[scale] += part->observed[scale];
		sum->expected[scale] += part->expected[scale];
	}
	sum->cross_pairs += part->cross_pairs;
	sum->own_pairs += part->own_pairs;
	sum->first_count += part->first_count;
	sum->second_count += part->second_count;
	sum->stays += part->stays;
	sum->in_short_tasks += part->in_short_tasks;
}

static bool falls_short(const struct overlap *overlap, enum time_scale scale)
{
	return overlap->observed[scale] * SHORTFALL < overlap->expected[scale];
}

static bool can_decide(const struct overlap *overlap, enum time_scale scale)
{
	return MAX(overlap->observed[scale], overlap->expected[scale]) >= FEWEST_PAIRS;
}

/*
 * Tasks that are shorter than an instant may seem to meet, when one thread takes over from another.
 * But two loops at one address slow each other so much that they would then be most of the samples.
 */
static bool is_handed_over(const struct overlap *overlap)
{
	return overlap->in_short_tasks >= FEWEST_PAIRS &&
	       2 * overlap->in_short_tasks > overlap->first_count &&
	       100 * overlap->observed[SCALE_PERIOD] <
		       PERCENT_MET_BY_CHANCE * (double)overlap->first_count;
}

struct overlap_verdict overlap__judge(const struct overlap *overlap)
{
	enum time_scale scale = SCALE_PERIOD;

	if (is_handed_over(overlap) ||
	    (can_decide(overlap, SCALE_INSTANT) && falls_short(overlap, SCALE_INSTANT)))
		return (struct overlap_verdict){ false, SCALE_INSTANT };
	/* A thread that stays at the memory would have met any other that was using it then. */
	if (!can_decide(overlap, scale) && overlap->stays >= FEWEST_PAIRS &&
	    2 * overlap->stays > overlap->first_count)
		return (struct overlap_verdict){ false, scale };
	while (scale < SCALE_WHOLE_RUN && !can_decide(overlap, scale))
		scale++;
	if (scale == SCALE_WHOLE_RUN)
		return (struct overlap_verdict){ overlap->cross_pairs > 0, scale };

	/* What is expected within an instant is a share of what was observed within a period. */
	if (!falls_short(overlap, scale) && can_decide(overlap, SCALE_INSTANT))
		return (struct overlap_verdict){ true, SCALE_INSTANT };
	return (struct overlap_verdict){ !falls_short(overlap, scale), scale };
}

struct overlap_verdict overlap__judge_part(const struct overlap *part, const struct overlap *whole)
{
	struct overlap_verdict own = overlap__judge(part), general = overlap__judge(whole);

	if (general.is_simultaneous || general.scale > MIN(own.scale, SCALE_256_PERIODS))
		return own;

	bool contradicts = own.is_simultaneous &&
			   part->observed[general.scale] >= FEWEST_TO_CONTRADICT &&
			   2 * part->observed[general.scale] >= part->expected[general.scale];

	return contradicts ? own : general;
}
