// SPDX-License-Identifier: GPL-2.0-only
#include "execution/passes/parallelism.h"

static void see_period(void *context, const struct period *period)
{
	struct parallelism *parallelism = context;
	bool *is_running = &parallelism->is_running[period->task->thread];
	u32 running = parallelism->steps.count ? vector__last(&parallelism->steps)->running : 0;

	if (*is_running == period__is_on_cpu(period))
		return;
	*is_running = !*is_running;
	vector__push(&parallelism->steps,
		     (struct parallelism_step){ period->start,
						*is_running ? running + 1 : running - 1 });
}

void parallelism__add_pass(struct parallelism *parallelism, struct execution *execution)
{
	parallelism->is_running = xcalloc(execution->actor_count, sizeof(*parallelism->is_running));
	execution__add_pass(execution,
			    &(struct execution_pass){ parallelism, .see_period = see_period });
}

void parallelism__exit(struct parallelism *parallelism)
{
	vector__exit(&parallelism->steps);
	free(parallelism->is_running);
}

u32 parallelism__at(const struct parallelism *parallelism, u64 time)
{
	const struct parallelism_step *steps = parallelism->steps.items;
	size_t past = PARTITION_POINT(i, parallelism->steps.count, steps[i].time <= time);

	return past ? MAX(steps[past - 1].running, 1U) : 1;
}
