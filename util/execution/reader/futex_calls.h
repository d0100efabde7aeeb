// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes sleeps (sleep.h) from the calls of futex(). That is all that a recording of format 1 has. A
 * call that waits is a sleep, and its waker made the last call that woke the same futex meanwhile.
 */
#pragma once

#include "base/map.h"
#include "execution/reader/event.h"
#include "execution/reader/sleep.h"

struct futex_caller {
	struct sleep sleep;
	bool is_asleep;
	bool last_call_waited;
	u64 interrupted_time; /* A signal ended its last call then; or 0. */
};

/* A futex that threads sleep on now. */
struct awaited_futex {
	u32 sleepers;
	struct sleep latest_sleep;
	u64 wake_time; /* of the latest call that woke it, or 0; and then: */
	struct waker waker;
	struct futex_call wake_call;
};

DEFINE_MAP(futex_callers, u32, struct futex_caller);
DEFINE_MAP(awaited_futexes, struct lock_id, struct awaited_futex);

/* All zeros but for the first two members has seen no call. */
struct futex_calls {
	struct sleep_listener listener;
	const struct machine *machine;
	struct futex_callers callers; /* by actor */
	struct awaited_futexes futexes;
};

void futex_calls__exit(struct futex_calls *calls);
void futex_calls__step(struct futex_calls *calls, u64 time, const struct lock_event *event);

/* Ends the sleeps that are still open when the recording ends, at @time. */
void futex_calls__finish(struct futex_calls *calls, u64 time);

/* Returns the sleep that the thread is in, or NULL. */
const struct sleep *futex_calls__sleep_of(const struct futex_calls *calls, const struct task *task);
