// SPDX-License-Identifier: GPL-2.0-only
/* The pass that counts a timer's samples by stack and by actor. */
#pragma once

#include "execution/execution.h"

struct sample_place {
	const struct stack *stack;
	u64 actor;
};

DEFINE_MAP(sample_totals, struct sample_place, u64);

static inline void sample_totals__see_period(void *counts, const struct period *period)
{
	if (period__is_on_cpu(period) && period->stack)
		++*sample_totals__at(counts,
				     (struct sample_place){ period->stack, period->task->thread });
}

/* @counts starts as zeros. */
static inline void sample_totals__add_pass(struct sample_totals *counts,
					   struct execution *execution)
{
	execution__add_pass(execution, &(struct execution_pass){
					       counts, .see_period = sample_totals__see_period });
}
