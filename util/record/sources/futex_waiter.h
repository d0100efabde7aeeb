// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads what /proc shows of a thread of another process that sleeps in futex(). The thread is never
 * stopped, signalled or woken. Looking takes the right to trace it, but does not trace it.
 */
#pragma once

#include <sys/types.h>

#include "base/strbuf.h"
#include "data/futex_state.h"

struct futex_waiter {
	pid_t pid, tid;
	u64 time; /* on SHARED_CLOCK; the thread was in this wait then */
	u64 address;
	u64 sp, pc;
	u64 sleeps; /* of the thread so far, which tells one wait from the next */
	struct futex_state state;
};

enum waiter_search {
	WAITER_FOUND,
	WAITER_ABSENT,	  /* the thread does something else, or has gone */
	WAITER_FORBIDDEN, /* looking takes the right to trace it */
};

/* Also replaces @stack with the top of the thread's stack, unless it is NULL. */
enum waiter_search futex_waiter__find(struct futex_waiter *waiter, pid_t tid, struct strbuf *stack);
