// SPDX-License-Identifier: GPL-2.0-only
/*
 * This source records nothing, but keeps the command's threads on one CPU.
 *
 * Many programs start a thread for each CPU that they may use, and would do other work if they saw
 * only one. So it waits until two threads can run at once, and pins them all from then on.
 */
#pragma once

#include "record/source.h"

struct one_cpu {
	u64 longest_ns; /* after which the command is ended */
	bool has_timed_out;

	/* The rest is private, and starts as zeros. */
	bool is_pinning;
	unsigned int parallel_looks;
	int cpu;
	u64 start_ns;
};

/* @state outlives the source. */
struct record_source one_cpu_source(struct one_cpu *state);
