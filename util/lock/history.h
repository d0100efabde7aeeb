// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps what every thread did and when, for an analysis or a timeline that needs more than totals.
 * Unlike the totals, it grows with the number of context switches and of samples.
 */
#pragma once

#include "lock/event.h"

enum period_kind {
	PERIOD_RUNNING,
	PERIOD_RUNNABLE,
	PERIOD_WAITING,
	PERIOD_IDLE_SPIN, /* within a running one: a runtime's worker spins for want of work */
};

struct thread_period {
	u64 start, end;
	u32 task;
	u8 kind; /* enum period_kind */

	/* Of a wait. Its lock is that of its tally, and may be estimated as that is. */
	u8 type; /* enum lock_type */
	struct lock_id lock;
	const struct stack *stack; /* or NULL */
	const struct task *holder; /* or the waker of what is no lock; NULL if unknown */
};

struct timer_stack {
	u64 time;
	const struct stack *stack;
	const struct task *task;
};

/* All zeros is empty. */
struct run_history {
	VECTOR(struct thread_period) periods; /* in the order in which they ended */
	VECTOR(struct timer_stack) samples;   /* in time order */
	u64 cpus;			      /* a bit for each that was used, modulo 64 */
};

static inline void run_history__exit(struct run_history *history)
{
	vector__exit(&history->periods);
	vector__exit(&history->samples);
}
