// SPDX-License-Identifier: GPL-2.0-only
/* Makes the sleeps of a recording with whichever source suits it: tracker.h or futex_calls.h. */
#pragma once

#include "execution/execution.h"
#include "execution/reader/futex_calls.h"
#include "execution/reader/tracker.h"

/* All zeros makes none. It must not move once it has subscribed. */
struct sleep_source {
	const struct execution *execution;
	struct sleep_tracker tracker;
	struct futex_calls calls;
};

/* The owner passes it the lock events of @scan, and finishes it once that has ended. */
void sleep_source__subscribe(struct sleep_source *source, struct execution *execution,
			     const struct sleep_listener *listener, struct scan *scan);
void sleep_source__exit(struct sleep_source *source);

static inline void sleep_source__step(struct sleep_source *source, u64 time,
				      const struct lock_event *event)
{
	if (source->execution->has_futexes)
		futex_calls__step(&source->calls, time, event);
	else if (source->execution->has_sleeps)
		sleep_tracker__step(&source->tracker, time, event);
}

void sleep_source__finish(struct sleep_source *source);

/* Returns the sleep that the thread is in, or NULL. */
const struct sleep *sleep_source__sleep_of(const struct sleep_source *source,
					   const struct task *task);
