// SPDX-License-Identifier: GPL-2.0-only
/* Decides which samples a report looks at, by options such as --tid, --cpu and --time. */
#pragma once

#include "base/interner.h"
#include "base/ranges.h"
#include "session/resolver.h"
#include "session/session.h"

/* As the user spelled them: lists with commas, and "START,STOP" in seconds. NULL lets all pass. */
struct sample_filter_options {
	const char *comms, *pids, *tids, *cpus, *time;
};

struct sample_filter {
	const char *comms;
	range_list pids, tids, cpus;
	u64 first_time, last_time;
	bool passes_all;
};

/* The filter needs sample_filter__exit() even if this fails. */
MUST_CHECK struct error *sample_filter__init(struct sample_filter *filter,
					     const struct sample_filter_options *options);
void sample_filter__exit(struct sample_filter *filter);

/* Refuses a filter by CPU or by time where no event has that, and warns where some lack it. */
MUST_CHECK struct error *sample_filter__check(const struct sample_filter *filter,
					      const struct session *session);

bool sample_filter__passes_time(const struct sample_filter *filter, u64 time);
bool sample_filter__passes_cpu(const struct sample_filter *filter, u32 cpu);
bool sample_filter__passes_task(const struct sample_filter *filter, const struct task *task);

/* All three of those, for a sample of @task. It is quick where there is no filter. */
static inline bool sample_filter__passes(const struct sample_filter *filter,
					 const struct stamp *stamp, const struct task *task)
{
	return likely(filter->passes_all) || (sample_filter__passes_time(filter, stamp->time) &&
					      sample_filter__passes_cpu(filter, stamp->cpu) &&
					      sample_filter__passes_task(filter, task));
}
