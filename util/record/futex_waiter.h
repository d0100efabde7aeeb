// SPDX-License-Identifier: GPL-2.0-only
/* A thread of another process that sleeps in futex(), as /proc shows it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "data/futex_state.h"

struct futex_waiter {
	pid_t pid, tid;
	u64 address;
	u64 sleeps; /* of the thread so far, which tells one wait from the next */
	bool is_timed;
	u32 words[FUTEX_STATE_WORDS];
};

enum waiter_search {
	WAITER_FOUND,
	WAITER_ABSENT,	  /* the thread does something else, or has gone */
	WAITER_FORBIDDEN, /* looking takes the right to trace it */
};

enum waiter_search futex_waiter__find(struct futex_waiter *waiter, pid_t tid);

/*
 * Makes the thread enter its call anew, so that tracepoints see it. The program notices nothing,
 * provided that the wait is not timed. Returns 0 or an errno.
 */
MUST_CHECK int futex_waiter__restart(const struct futex_waiter *waiter);

/* Whether a thread that was restarted has yet to fall asleep again. */
bool futex_waiter__is_restarting(const struct futex_waiter *waiter);
