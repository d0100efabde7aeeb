// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds what each wait of a window depends on. A wait's *enabler* is the period of another thread
 * that ended it. A new thread's first period has its parent's as its enabler. A sleep without an
 * enabler is a plain *delay*, as for a timer, a disk or another program.
 *
 * Where the wake-up was recorded, it names the enabler. Elsewhere the enabler is inferred: it is
 * the thread that had just left its CPU, or else one that was working. If that thread had stopped
 * earlier, the rest of the sleep is a delay.
 *
 * A thread is *polling* if it sleeps on a timer, does next to nothing, and sets no other thread to
 * work. It is waiting for the others and not for the time, so its enabler is inferred too.
 * Otherwise every progress meter would fix the length of the run.
 */
#pragma once

#include "execution/replay/windows.h"

/* Sets `enabler` and `is_polling` in each period. The dependencies never form a cycle. */
void window__find_dependencies(struct window *window, const struct execution *execution);

static inline const struct kept_period *window__enabler(const struct window *window,
							const struct kept_period *period)
{
	return period->enabler == NO_PERIOD ? NULL : &window->periods.items[period->enabler];
}

/* Returns when the enabler let the thread go on. */
static inline u64 window__enabled_time(const struct window *window,
				       const struct kept_period *period)
{
	return MIN(period->state == ACTOR_RUNNABLE ? period->start : period->end,
		   window__enabler(window, period)->end);
}

/* Whether the sleep is for the end of a thread or a process. */
static inline bool kept_period__joins(const struct kept_period *period)
{
	return period->type == LOCK_JOIN || period->type == LOCK_CHILD;
}

/* Whether the sleep ran out, or may have. */
bool kept_period__is_timed(const struct kept_period *sleep);
