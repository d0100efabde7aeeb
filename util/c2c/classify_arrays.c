// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies an array: lines that the same instructions use, each with too few samples to be judged
 * alone. Their overlaps are summed, and must show that CPUs use the same lines at the same time.
 *
 * If the CPUs had bytes in common, then bytes that were sampled twice would often show two threads.
 * Interleaved elements fail that, and are shared falsely. A buffer that is passed from thread to
 * thread passes it, and is no conflict unless the threads update it atomically.
 */
#include "c2c/classifier.h"
#include "c2c/thresholds.h"

enum {
	PAGE_SHIFT = 12,
};

struct array_sums {
	struct overlap any_bytes, same_bytes;
	double own_pairs, cross_pairs; /* on the same bytes, with each line's part limited */
	u64 shared_lines, observations, atomics;
	u64 successions, alternations; /* of samples on one line: all, and of two threads */
	u64 costly, parallel; /* samples with a cost, and those of them beside another thread */
};

static void add_line(struct array_sums *sums, const struct used_line *line,
		     struct overlap_tester *tester)
{
	const struct overlap any_bytes = used_line__test_any_bytes(line, tester);
	const struct overlap same_bytes = used_line__test_same_bytes(line, tester);
	double weight =
		MOST_PAIRS_FROM_ONE_LINE /
		MAX(same_bytes.own_pairs + same_bytes.cross_pairs, MOST_PAIRS_FROM_ONE_LINE);

	overlap__add(&sums->any_bytes, &any_bytes);
	overlap__add(&sums->same_bytes, &same_bytes);
	sums->own_pairs += weight * same_bytes.own_pairs;
	sums->cross_pairs += weight * same_bytes.cross_pairs;
	sums->shared_lines += line->is_shared;
	for (size_t i = 0; line->is_shared && i < line->use_count; i++) {
		sums->observations += line->uses[i].use->writes;
		sums->atomics += line->uses[i].use->is_atomic ? line->uses[i].use->writes : 0;
	}
	for (size_t i = 0; i < line->sample_count; i++) {
		sums->successions += i > 0;
		sums->alternations +=
			i > 0 && line->samples[i].thread != line->samples[i - 1].thread;
		sums->costly += line->samples[i].has_cost;
		sums->parallel += line->samples[i].has_cost && line->samples[i].is_parallel;
	}
}

static int compare_samples(const void *left, const void *right)
{
	const struct line_sample *a = left, *b = right;

	return ORDER_BY(COMPARE(a->line, b->line), COMPARE(a->time, b->time),
			COMPARE(a->thread, b->thread));
}

/* In a large array, CPUs are seldom sampled on one line, but on one page they are. */
static bool shares_pages(const struct line_group *group, struct overlap_tester *tester)
{
	const struct byte_use any = { .bytes = ALL_BYTES };
	AUTO_FREE line_sample_list samples = { 0 };
	struct overlap sum = { 0 };

	vector__for_each(line, &group->seldom_sampled) {
		for (size_t i = 0; i < (*line)->sample_count; i++) {
			vector__push(&samples, (*line)->samples[i]);
			vector__last(&samples)->line = (*line)->uses->use->address >> PAGE_SHIFT;
		}
	}
	vector__sort(&samples, compare_samples);
	for (size_t first = 0, end = 0; first < samples.count; first = end) {
		while (end < samples.count && samples.items[end].line == samples.items[first].line)
			end++;

		const struct overlap page =
			overlap_tester__run(tester, samples.items + first, end - first, any, any);

		overlap__add(&sum, &page);
	}

	const struct overlap_verdict verdict = overlap__judge(&sum);

	return verdict.is_simultaneous && verdict.scale < SCALE_WHOLE_RUN;
}

static bool is_in_conflict(struct classifier *classifier, const struct line_group *group,
			   const struct array_sums *sums)
{
	struct overlap_verdict lines = overlap__judge(&sums->any_bytes);

	if (sums->any_bytes.cross_pairs < FEWEST_ARRAY_CROSS_PAIRS || !sums->parallel)
		return false;
	if (!classifier->evidence->is_timed)
		return true; /* the HITMs prove it */
	return lines.is_simultaneous &&
	       (lines.scale <= SCALE_4_PERIODS || shares_pages(group, classifier->tester));
}

/* Returns VERDICTS if there is none. */
static enum verdict verdict_of(const struct array_sums *sums)
{
	struct overlap_verdict bytes = overlap__judge(&sums->same_bytes);

	if (sums->own_pairs >= FEWEST_ARRAY_REPEATS &&
	    sums->cross_pairs * REPEATS_PER_CROSS_PAIR <= sums->own_pairs)
		return FALSE_SHARING;
	if (sums->cross_pairs < FEWEST_ARRAY_CROSS_PAIRS)
		return VERDICTS;

	/* The elements have owners that move between threads. */
	if (!bytes.is_simultaneous)
		return overlap__judge(&sums->any_bytes).scale <= bytes.scale ? FALSE_SHARING
									     : VERDICTS;
	return 2 * sums->atomics > sums->observations ? TRUE_SHARING : VERDICTS;
}

/* On a line that two threads use evenly, half of the samples follow the other thread's. */
static double share_of(const struct array_sums *sums)
{
	return MIN(2.0 * (double)sums->alternations / (double)MAX(sums->successions, 1), 1) *
	       (double)sums->parallel / (double)MAX(sums->costly, 1);
}

void classifier__classify_array(struct classifier *classifier, const struct line_group *group)
{
	struct array_sums sums = { 0 };

	vector__for_each(line, &group->seldom_sampled)
		add_line(&sums, *line, classifier->tester);
	if (sums.shared_lines < FEWEST_ARRAY_LINES)
		return;

	struct conflict conflict = { verdict_of(&sums), .is_array = true,
				     .lines = sums.shared_lines };

	if (conflict.verdict == VERDICTS || !is_in_conflict(classifier, group, &sums)) {
		/* Its lines tell even less one by one, but HITMs need no proof of their timing. */
		vector__for_each(line, &group->seldom_sampled)
			(*line)->is_explained = classifier->evidence->is_timed;
		return;
	}
	vector__for_each(line, &group->seldom_sampled) {
		(*line)->is_explained = true;
		for (size_t i = 0; i < (*line)->use_count; i++)
			vector__push(&conflict.charges,
				     (struct charged_use){ &(*line)->uses[i],
							   .share = share_of(&sums) });
	}
	vector__push(&classifier->conflicts, conflict);
}
