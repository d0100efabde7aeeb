// SPDX-License-Identifier: GPL-2.0-only
/* Which samples are printed. */
#pragma once

#include "base/interner.h"
#include "session/resolver.h"

/* As the user spelled them: lists with commas, and "START,STOP" in seconds. NULL lets all pass. */
struct filter_options {
	const char *comms, *pids, *tids, *cpus, *time;
};

typedef VECTOR(struct cpu_range) id_ranges;

struct filter {
	struct interner comms;
	id_ranges pids, tids, cpus;
	u64 first_time, last_time;
};

/* The filter needs filter__exit() even if this fails. */
MUST_CHECK struct error *filter__init(struct filter *filter, const struct filter_options *options);
void filter__exit(struct filter *filter);

bool filter__passes(const struct filter *filter, const struct stamp *stamp,
		    const struct task *task);
