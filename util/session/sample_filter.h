// SPDX-License-Identifier: GPL-2.0-only
/* Which samples a command looks at, by their thread, CPU and time. */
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
	bool passes_all; /* so a loop over samples need not ask */
};

/* The filter needs sample_filter__exit() even if this fails. */
MUST_CHECK struct error *sample_filter__init(struct sample_filter *filter,
					     const struct sample_filter_options *options);
void sample_filter__exit(struct sample_filter *filter);

/* Refuses a filter by CPU or by time where no event has that, and warns where some lack it. */
MUST_CHECK struct error *sample_filter__check(const struct sample_filter *filter,
					      const struct session *session);

bool sample_filter__passes(const struct sample_filter *filter, const struct stamp *stamp,
			   const struct task *task);
