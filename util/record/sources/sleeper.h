// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads what /proc shows of a sleeping thread of another process. The thread is never
 * stopped, signalled or woken. Looking takes the right to trace it, but does not trace it.
 */
#pragma once

#include <sys/types.h>

#include "base/strbuf.h"
#include "data/lock_events.h"

struct sleeper {
	pid_t pid, tid;
	u64 time;    /* on SHARED_CLOCK; the thread was in this wait then */
	u64 address; /* of the futex that it waits on, or 0 */
	u64 sp, pc;
	u64 sleeps; /* of the thread so far, which tells one wait from the next */
	struct futex_state state;
};

enum sleeper_search {
	SLEEPER_FOUND,
	SLEEPER_ABSENT,	   /* the thread does something else, or has gone */
	SLEEPER_FORBIDDEN, /* looking takes the right to trace it */
};

enum sleeper_search sleeper__find(struct sleeper *waiter, pid_t tid);

/* Replaces @stack with the top of the thread's stack. Returns false if it has woken meanwhile. */
bool sleeper__copy_stack(const struct sleeper *waiter, struct strbuf *stack);
