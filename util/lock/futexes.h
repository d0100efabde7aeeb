// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the waits for locks in user space from the calls of futex(), in time order. That is all
 * that a recording of format 1 has, or one by a user who may not trace the kernel. For the others,
 * see sleeps/tracker.h.
 *
 * A wait call is a wait, and a wake call on the same lock is a release by its holder. Idle threads
 * use the same calls, so each is classified by its operation and its stack. Where those don't tell,
 * behaviour does: a thread that gets a lock later wakes the others, and one that was signalled does
 * not.
 */
#pragma once

#include "lock/sites.h"
#include "lock/totals.h"

struct futex_thread {
	bool is_waiting;
	struct lock_id lock; /* that it is waiting for */
	u64 word;
	u32 holder_tid;

	bool has_last; /* a wait that has ended, unless the next call goes on with it */
	bool was_interrupted;
	bool has_slept; /* in any call of this wait */
	struct wait last;

	/* CPython times out on its GIL, retakes a mutex, and waits on. */
	bool has_timed_out;
	struct wait timed_out;
};

/* How one futex has been used. */
struct futex_use {
	u32 owner;	 /* the waiter that last came out */
	u64 owned_since; /* 0 once there has been a wake */
	u64 waits_ended, wakes_by_owner;

	u32 last_value;
	bool was_woken; /* since the last wait began */
	u64 rounds;	/* waits after a wake */
	u64 same_value; /* those that expected what the last one did */
	bool is_unlike_mutex;
};

DEFINE_MAP(futex_threads, u32, struct futex_thread);
DEFINE_MAP(futex_uses, struct lock_id, struct futex_use);
DEFINE_MAP(lock_by_word, struct lock_id, u64);

struct futexes {
	struct wait_totals *totals;
	struct sites *sites;

	/* These start as zeros. */
	struct waits waits;
	struct futex_threads threads;
	struct futex_uses uses;
	struct lock_by_word lock_by_word; /* for the locks that have two */
	u64 cut_stacks; /* of waits for locks, that ended before the program's own code */
};

void futexes__exit(struct futexes *futexes);

void futexes__step(struct futexes *futexes, u64 time, const struct lock_event *event);

/* Enters the waits that are still open at @time, and settles the type of each tally for good. */
void futexes__conclude(struct futexes *futexes, u64 time);
