// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/evidence.h"

void evidence__exit(struct evidence *evidence)
{
	uses__exit(&evidence->uses);
	vector__exit(&evidence->line_samples);
	heap__exit(&evidence->heap);
	barrier_stalls__exit(&evidence->barrier_stalls);
}

void evidence__count_hardware(struct evidence *evidence, const struct c2c_counts *totals)
{
	u64 without_address = totals->of[C2C_LOAD_NO_ADDRESS] + totals->of[C2C_STORE_NO_ADDRESS];
	u64 *of = evidence->coverage.of;

	evidence->total_cost = totals->of[C2C_HITM] + totals->of[C2C_PEER];
	evidence->samples = totals->of[C2C_LOADS] + totals->of[C2C_STORES];
	evidence->period_ns = USUAL_PERIOD_NS;
	of[SAMPLE_LOST] = evidence->input->session->totals.lost;
	if (!evidence->total_cost && env__is_zen3(&evidence->input->session->data->env)) {
		of[SAMPLE_FROM_ZEN3] = evidence->samples;
	} else if (!totals->of[C2C_LOADS]) {
		of[SAMPLE_WITHOUT_LOADS] = evidence->samples;
	} else {
		of[SAMPLE_WITHOUT_ADDRESS] = without_address;
		of[SAMPLE_EXAMINED] = evidence->samples - without_address;
	}
}
