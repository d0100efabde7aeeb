// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs each sleep of each thread with the wake-up that ended it, whatever it slept on.
 *
 * Context-switch records give every sleep's start and end exactly. The tracepoints sched_switch and
 * sched_waking add the sleeper's and the waker's stacks and system calls. The recorder may have
 * switched those two off for a while, so a sleep may lack either. The tracker also knows when a
 * thread is waiting for a lock of the kernel's, during which it may spin or sleep.
 */
#pragma once

#include "execution/reader/event.h"
#include "execution/reader/sleep.h"
#include "execution/sites/sites.h"

DEFINE_MAP(thread_by_kernel_tid, u32, u32);

/* All zeros but for the first three members is ready to subscribe. It must not move afterwards. */
struct sleep_tracker {
	struct sleep_listener listener;
	struct sites *sites;
	u64 wake_ups_since; /* All wake-ups have been recorded since then; or UINT64_MAX. */

	struct thread_states states;
	struct tracked_thread *threads; /* by the `thread` of a task */
	struct thread_by_kernel_tid kernel_tids;
	u64 watched_since; /* the kernel's contention events have been on since then */
};

/* Follows the context switches of @scan. Its owner passes it the lock events of the same scan. */
void sleep_tracker__subscribe(struct sleep_tracker *tracker, struct scan *scan);
void sleep_tracker__exit(struct sleep_tracker *tracker);

void sleep_tracker__step(struct sleep_tracker *tracker, u64 time, const struct lock_event *event);

/* Returns the sleep that the thread is in, or NULL. */
const struct sleep *sleep_tracker__sleep_of(const struct sleep_tracker *tracker,
					    const struct task *task);

bool sleep_tracker__waits_in_kernel(const struct sleep_tracker *tracker, const struct task *task);
