// SPDX-License-Identifier: GPL-2.0-only
#include "execution/execution.h"

#include "execution/stream.h"
#include "execution/thresholds.h"

void execution__exit(struct execution *execution)
{
	period_stream__delete(execution->stream);
	vector__exit(&execution->passes);
	free(execution->actors);
	execution_limits__exit(&execution->limits);
	interner__exit(&execution->names);
	sites__exit(&execution->sites);
}

void execution__add_pass(struct execution *execution, const struct execution_pass *pass)
{
	vector__push(&execution->passes, *pass);
}

bool execution__works(const struct execution *execution, u32 actor)
{
	return percent_of(execution->actors[actor].on_cpu_ns, execution->most_on_cpu_ns) >=
	       LEAST_WORK_PERCENT;
}

bool execution__is_sampled(const struct execution *execution)
{
	return execution->is_polled ||
	       execution->sleeps_with_stack * 100 < execution->sleeps * COMPLETE_STACKS_PERCENT;
}

bool execution__counts(const struct execution *execution, u32 task, u64 time)
{
	const struct sample_filter *filter = execution->filter;

	return filter->passes_all ||
	       (sample_filter__passes_time(filter, time) &&
		sample_filter__passes_task(filter, execution__task(execution, task)));
}

bool execution__emit_wait(struct execution *execution, struct wait *wait, enum wait_outcome outcome)
{
	bool counts = execution__counts(execution, wait->key.task, wait->since);

	if (session__has_gap(execution->session, wait->since,
			     outcome == WAIT_UNFINISHED ? UINT64_MAX : wait->until))
		outcome = WAIT_VOIDED;
	vector__for_each(pass, &execution->passes) {
		if (counts && pass->see_wait)
			pass->see_wait(pass->context, wait, outcome);
	}
	vector__exit(&wait->charges);
	return counts && outcome == WAIT_FINISHED;
}

void execution__emit_hold(struct execution *execution, const struct hold *hold)
{
	vector__for_each(pass, &execution->passes) {
		if (pass->see_hold)
			pass->see_hold(pass->context, hold);
	}
}

void execution__emit_usage(struct execution *execution, const struct lock_usage *usage)
{
	vector__for_each(pass, &execution->passes) {
		if (pass->see_usage)
			pass->see_usage(pass->context, usage);
	}
}
