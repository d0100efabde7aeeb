// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *period* is a stretch of one actor's life in one state. An *actor* is a thread. An actor's
 * periods follow each other without a gap or an overlap, from its start to its end.
 *
 * The times of context switches are always observed. What a sleep was for, and when it was woken,
 * may have been estimated from other sleeps, or may be unknown. That is a period's *provenance*.
 */
#pragma once

#include "execution/wait.h"

enum actor_state {
	ACTOR_GONE, /* It has not started yet, or has ended. Such a period has no length. */
	ACTOR_WORKING,
	ACTOR_BUSY_WAITING,
	ACTOR_RUNNABLE, /* It has been woken or preempted, and waits for a CPU. */
	ACTOR_ASLEEP,
	ACTOR_STATES,
};

enum provenance {
	PROVENANCE_OBSERVED,
	PROVENANCE_ESTIMATED,
	PROVENANCE_UNKNOWN,
};

/* What a sleep or a busy-wait means for the program's progress. */
enum wait_purpose {
	PURPOSE_UNKNOWN, /* It has no stack, or its system call does not show what it is for. */
	PURPOSE_LOCK,
	PURPOSE_BARRIER, /* It waits for the program's other threads to catch up. */
	PURPOSE_DISK,
	PURPOSE_TRANSFER, /* It uses a pipe or a socket. The other end may be the program's. */
	PURPOSE_EVENT,	  /* It waits for work, a timer, a signal or the end of a thread. */
};

/* Where the kernel was when it woke a thread. */
enum wake_context {
	WAKE_UNSEEN,
	WAKE_IN_THREAD,
	WAKE_IN_SOFTIRQ, /* It may act for the thread that it interrupts, as on a local socket. */
	WAKE_IN_INTERRUPT,

	/*
	 * No recorded thread was on that CPU, or one was that had already been reported as ended.
	 */
	WAKE_FROM_OUTSIDE,
};

struct period {
	u64 start, end;
	const struct task *task; /* Its `thread` is the number of the actor. */

	/* This is where the actor slept, or where a timer found it at the period's end; or NULL. */
	const struct stack *stack;

	/*
	 * These describe a sleep or a busy-wait. A sleep that was over at once has no period, and
	 * leaves them in the wait for a CPU that follows.
	 */
	struct lock_id object;
	u32 peer;		/* This task is the lock's chief holder, or else the waker; or 0. */
	u32 waker;		/* This recorded task was on the CPU that ended the sleep; or 0. */
	u8 wake_context;	/* enum wake_context */
	bool ends_by_broadcast; /* Most sleeps at its place end by a wake-up of all. */
	u8 type;		/* enum lock_type */
	u8 purpose;		/* enum wait_purpose */

	u8 state;	   /* enum actor_state */
	u8 provenance;	   /* enum provenance */
	bool is_continued; /* A long period comes in pieces, and this is not the first. */
};

static inline u64 period__length(const struct period *period)
{
	return period->end - period->start;
}

static inline bool period__is_on_cpu(const struct period *period)
{
	return period->state == ACTOR_WORKING || period->state == ACTOR_BUSY_WAITING;
}
