// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads what /proc shows of a sleeping thread of another process. The thread is never
 * stopped, signalled or woken. Looking takes the right to trace it, but does not trace it.
 */
#pragma once

#include <sys/types.h>

#include "base/strbuf.h"
#include "data/lock_events.h"
#include "record/source.h"

struct sleeper {
	pid_t pid, tid;
	u64 time;    /* on SHARED_CLOCK; the thread was in this wait then */
	u64 address; /* of the futex that it waits on, or 0 */
	u64 sp, pc;
	bool is_32_bit;
	bool changes_mappings; /* it is in a call such as mmap() */
	u64 sleeps;	       /* of the thread so far, which tells one wait from the next */
	struct futex_state state;
};

enum sleeper_search {
	SLEEPER_FOUND,
	SLEEPER_MOVED_ON,  /* it was found, but woke before its stack could be copied */
	SLEEPER_AWAKE,	   /* the thread runs, or could */
	SLEEPER_ABSENT,	   /* the thread does something else, or has gone */
	SLEEPER_FORBIDDEN, /* looking takes the right to trace it */
};

enum sleeper_search sleeper__find(struct sleeper *waiter, pid_t tid);

/* Replaces @stack with the top of the thread's stack. Returns false if it has woken meanwhile. */
bool sleeper__copy_stack(const struct sleeper *waiter, struct strbuf *stack);

/*
 * Does the work of both in a third of the time, for sleeps that may be short. It leaves `sleeps` 0,
 * and so can't tell a sleep from the next one at the same place.
 */
enum sleeper_search sleeper__sample(struct sleeper *waiter, pid_t pid, pid_t tid,
				    struct strbuf *stack);

bool sleeper__is_awake(pid_t tid);

/* Reads the state of its futex again, and returns whether that has changed. */
bool sleeper__update_state(struct sleeper *waiter);

/* Writes a sample of FUTEX_STATE_EVENT, which is number @event. @stack may be NULL. */
void sleeper__write(const struct sleeper *waiter, const struct strbuf *stack,
		    const struct source_context *context, u32 event);

/* Says that /proc refuses to show the threads, so that @missing. */
void sleeper__warn_of_refusal(struct notes *notes, const char *missing);
