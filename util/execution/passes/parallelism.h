// SPDX-License-Identifier: GPL-2.0-only
/* The pass that tells how many of the recorded threads were on a CPU at any moment. */
#pragma once

#include "execution/execution.h"

struct parallelism_step {
	u64 time;
	u32 running; /* from then on */
};

/* All zeros has one thread running throughout. */
struct parallelism {
	VECTOR(struct parallelism_step) steps;
	bool *is_running; /* private: by actor */
};

/* @parallelism starts as zeros. It keeps every change, and so grows with the run. */
void parallelism__add_pass(struct parallelism *parallelism, struct execution *execution);
void parallelism__exit(struct parallelism *parallelism);

/* It is at least 1, since a sample at @time shows that something ran. */
u32 parallelism__at(const struct parallelism *parallelism, u64 time);
