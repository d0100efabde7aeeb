// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/evidence.h"

static int compare_times(const void *left, const void *right)
{
	const struct line_sample *a = left, *b = right;

	return ORDER_BY(COMPARE(a->time, b->time), COMPARE(a->thread, b->thread),
			COMPARE(a->line, b->line), COMPARE(a->used, b->used),
			COMPARE(a->written, b->written));
}

void evidence__sort_line_samples(struct evidence *evidence)
{
	vector__sort(&evidence->line_samples, compare_times);
}

void evidence__end_stretch(struct evidence *evidence)
{
	uses__exit(&evidence->uses);
	barrier_stalls__exit(&evidence->barrier_stalls);
	evidence->line_samples.count = 0;
}

void evidence__exit(struct evidence *evidence)
{
	uses__exit(&evidence->uses);
	vector__exit(&evidence->line_samples);
	heap__exit(&evidence->heap);
	barrier_stalls__exit(&evidence->barrier_stalls);
}

/* Hardware samples don't show whether another thread ran beside them, so any of them may have. */
static void add_hardware_samples(struct evidence *evidence, enum sample_fate fate, u64 count)
{
	coverage__add(&evidence->coverage, fate, count, count);
}

/* Sharing is measured in HITMs, so the samples count as tested only as far as the HITMs were. */
static void add_usable_samples(struct evidence *evidence, u64 count)
{
	double share = (double)evidence->untested_cost / (double)MAX(evidence->total_cost, 1);
	u64 untested = (u64)((double)count * MIN(share, 1));

	add_hardware_samples(evidence, SAMPLE_NOT_TESTED, untested);
	add_hardware_samples(evidence, SAMPLE_EXAMINED, count - untested);
}

void evidence__count_hardware(struct evidence *evidence, const struct c2c_counts *totals)
{
	u64 without_address = totals->of[C2C_LOAD_NO_ADDRESS] + totals->of[C2C_STORE_NO_ADDRESS];

	evidence->total_cost = totals->of[C2C_HITM] + totals->of[C2C_PEER];
	evidence->samples = totals->of[C2C_LOADS] + totals->of[C2C_STORES];
	add_hardware_samples(evidence, SAMPLE_LOST, evidence->input->session->totals.lost);
	if (!evidence->total_cost && env__is_zen3(&evidence->input->session->data->env)) {
		add_hardware_samples(evidence, SAMPLE_FROM_ZEN3, evidence->samples);
	} else if (!totals->of[C2C_LOADS]) {
		add_hardware_samples(evidence, SAMPLE_WITHOUT_LOADS, evidence->samples);
	} else {
		add_hardware_samples(evidence, SAMPLE_WITHOUT_ADDRESS, without_address);
		add_usable_samples(evidence, evidence->samples - without_address);
	}
}
