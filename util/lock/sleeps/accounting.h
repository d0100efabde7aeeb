// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounts for all the time of all the threads, in the second scan of a recording that has sleeps.
 * By then contention.h has given each place its lock. Every sleep becomes a wait in the totals,
 * with its holders or its waker, and every period of every thread goes into the budget.
 *
 * A sleep that has no stack, because the recorder was sampling, takes after an example: a sleep of
 * the same thread and about the same length. So each thread's number of waits and their total stay
 * exact, and only their division among the locks is an estimate.
 */
#pragma once

#include "lock/budget.h"
#include "lock/history.h"
#include "lock/kernel_locks.h"
#include "lock/sleeps/activity.h"
#include "lock/sleeps/contention.h"
#include "lock/sleeps/owners.h"

/* The first group of members must be set, and the rest be zeros. It must not move once subscribed.
 */
struct sleep_accounting {
	struct wait_totals *totals;
	struct sites *sites;
	struct wake_graph *graph;
	struct kernel_locks *kernel;
	struct time_budget *budget;
	struct run_history *history; /* or NULL */
	struct lock_owners owners;   /* with only its input */

	struct sleep_tracker tracker;
	struct waits waits;
	struct accounted_thread *threads; /* by the `thread` of a task */
	u64 cut_stacks; /* of waits for locks, that ended before the program's own code */
};

/* Its owner passes it the lock events of @scan, and concludes it once that has ended. */
void sleep_accounting__subscribe(struct sleep_accounting *accounting, struct scan *scan);
void sleep_accounting__step(struct sleep_accounting *accounting, u64 time,
			    const struct lock_event *event);
void sleep_accounting__conclude(struct sleep_accounting *accounting);
void sleep_accounting__exit(struct sleep_accounting *accounting);

/* Adds @period to the history, if one is kept and the filters let some of it pass. */
void sleep_accounting__add_period(struct sleep_accounting *accounting, struct thread_period period);

/* Notes where a timer sample found the thread running. */
void sleep_accounting__see_running(struct sleep_accounting *accounting, const struct task *task,
				   u64 time, const struct stack *stack);
