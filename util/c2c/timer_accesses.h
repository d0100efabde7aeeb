// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds the accesses of one timer sample to the evidence, as uses and line samples. Where the sample
 * is at a barrier, it also finds the stores that the barrier waited for, in the callers too.
 */
#pragma once

#include "c2c/evidence.h"
#include "code/address_recovery.h"

/* A sample, as far as it is needed once the scan's workers have decoded it. */
struct timer_sample {
	const struct task *task;
	const struct stack *stack; /* or NULL */
	struct location code;
	u64 time, ip;
	u32 cpu;
	bool is_in_kernel, is_parallel;
	struct sample_registers registers; /* of the kernel, or else of user space */
	struct cursor user_stack;	   /* empty in the kernel */
};

struct timer_accesses;

struct timer_accesses *timer_accesses__new(struct evidence *evidence);
void timer_accesses__delete(struct timer_accesses *accesses);

/* Samples must come in time order. Returns how much could be told of this one. */
enum recovery_outcome timer_accesses__add(struct timer_accesses *accesses,
					  const struct timer_sample *sample);
