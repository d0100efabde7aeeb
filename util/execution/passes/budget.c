// SPDX-License-Identifier: GPL-2.0-only
#include "execution/passes/budget.h"

#include "execution/thresholds.h"

static void see_period(void *context, const struct period *period)
{
	struct time_budget *budget = context;
	bool *is_counted = &budget->is_counted[period->task->thread];
	u64 ns = period__length(period);

	budget->threads += ns && !*is_counted;
	*is_counted |= ns != 0;
	if (period__is_on_cpu(period))
		budget->running_ns += ns;
	if (period->state == ACTOR_RUNNABLE)
		budget->runnable_ns += ns;
	if (period->state != ACTOR_ASLEEP)
		return;
	*(lock_type__is_idle(period->type) ? &budget->other_wait_ns : &budget->lock_wait_ns) += ns;
	budget->estimated_wait_ns += period->provenance == PROVENANCE_ESTIMATED ? ns : 0;
	budget->unknown_wait_ns += period->provenance == PROVENANCE_UNKNOWN ? ns : 0;
}

/* A timer may have been off for part of the run, so these sums say more than its periods do. */
static void see_usage(void *context, const struct lock_usage *usage)
{
	((struct time_budget *)context)->spinning_ns += usage->spin_ns;
}

static void finish(void *context)
{
	struct time_budget *budget = context;
	const struct execution *execution = budget->execution;

	budget->wall_ns = execution__wall_ns(execution);
	budget->sleeps = execution->sleeps;
	budget->sleeps_with_stack = execution->sleeps_with_stack;
	budget->throttled_ns = execution->limits.throttled_ns;
	budget->paused_ns = execution->paused_ns;
	budget->spinning_ns =
		MIN(budget->spinning_ns + execution->kernel_spin_ns, budget->running_ns);
	budget->running_ns -= budget->spinning_ns;
}

void time_budget__add_pass(struct time_budget *budget, struct execution *execution)
{
	budget->execution = execution;
	budget->is_counted = xcalloc(execution->actor_count + 1, sizeof(*budget->is_counted));
	execution__add_pass(execution,
			    &(struct execution_pass){ budget, see_period, .see_usage = see_usage,
						      .finish = finish });
}

void time_budget__exit(struct time_budget *budget)
{
	free(budget->is_counted);
}

bool time_budget__lacks_cpus(const struct time_budget *budget)
{
	u64 cpus = MIN((u64)budget->execution->limits.usable_cpus, budget->threads);

	return percent_of(budget->runnable_ns, cpus * budget->wall_ns) >= LEAST_SHORTAGE_PERCENT;
}
