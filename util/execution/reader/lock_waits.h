// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the sleeps on locks in user space into waits, with their holders. One wait may take several
 * sleeps, as when a timed wait is tried again. Whoever wakes a waiter has just released the lock. A
 * polled recording has no wakers, so there a change of the lock's owner counts as a release.
 */
#pragma once

#include "execution/reader/event.h"
#include "execution/reader/owners.h"
#include "execution/reader/queues.h"
#include "execution/reader/wake_graph.h"

struct lock_waits {
	struct execution *execution;
	struct lock_queues queues;
	struct lock_owners owners;
	struct lock_waiter *waiters; /* by actor */
	u64 cut_stacks; /* So many waits have stacks that end before the program's own code. */
};

void lock_waits__init(struct lock_waits *waits, struct execution *execution);
void lock_waits__exit(struct lock_waits *waits);

/* These four take what a sleep_listener hears, for a sleep at the @place of a lock. */
void lock_waits__begin(struct lock_waits *waits, const struct sleep *sleep,
		       const struct wait_place *place, u64 time);
void lock_waits__release(struct lock_waits *waits, const struct wait_place *place,
			 const struct waker *waker, u64 time);

/* These two return the thread that has held the lock for most of the wait so far, or NULL. */
const struct task *lock_waits__wake(struct lock_waits *waits, const struct sleep *sleep,
				    const struct wait_place *place);
const struct task *lock_waits__end(struct lock_waits *waits, const struct sleep *sleep,
				   const struct wait_place *place, u64 time, enum sleep_end end);

/* Takes a STEP_FUTEX_STATE, which shows the memory of the lock that the thread sleeps on. */
void lock_waits__see_state(struct lock_waits *waits, const struct sleep *sleep,
			   const struct wait_place *place, const struct lock_event *state,
			   u64 time);

void lock_waits__see_exit(struct lock_waits *waits, const struct task *task, u64 time);

/* Emits the waits that were kept in case they would go on. */
void lock_waits__finish(struct lock_waits *waits);
