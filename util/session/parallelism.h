// SPDX-License-Identifier: GPL-2.0-only
/* Tells how many of the recorded threads were running at any moment, from context switches. */
#pragma once

#include "session/session.h"

/* All zeros has one thread running throughout. */
struct parallelism {
	VECTOR(struct parallelism_step {
		u64 time;
		u32 running; /* from then on */
	}) steps;
};

/* Scans the recording. Fails if it has no context switches. */
MUST_CHECK struct error *parallelism__read(struct parallelism *parallelism,
					   struct session *session);

static inline void parallelism__exit(struct parallelism *parallelism)
{
	vector__exit(&parallelism->steps);
}

/* It is at least 1, since a sample at @time shows that something ran. */
u32 parallelism__at(const struct parallelism *parallelism, u64 time);
