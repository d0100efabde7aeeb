// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kinds of thing that a thread can wait for. Waits for a lock are ranked as contention. The
 * others, which the code calls *idle*, are listed apart.
 */
#pragma once

#include "base/types.h"

enum lock_type {
	LOCK_UNKNOWN,
	LOCK_SEMAPHORE,
	LOCK_SPINLOCK,
	LOCK_RWLOCK_READ,
	LOCK_RWLOCK_WRITE,
	LOCK_RWSEM_READ,
	LOCK_RWSEM_WRITE,
	LOCK_RT_MUTEX,
	LOCK_RT_RWLOCK_READ,
	LOCK_RT_RWLOCK_WRITE,
	LOCK_PERCPU_READ,
	LOCK_PERCPU_WRITE,
	LOCK_MUTEX,
	LOCK_ADDRESS_SPACE, /* mmap_lock, where only /proc has shown the wait */

	/* In user space. A row that has several types shows the last of them. */
	LOCK_USER_SPINLOCK,
	LOCK_USER_MUTEX,
	LOCK_USER_READ,
	LOCK_USER_WRITE,
	LOCK_GIL,
	LOCK_FILE,
	LOCK_QUEUE,	   /* its waiters each sleep on a word of their own */
	LOCK_TEAM_BARRIER, /* of OpenMP, at which threads spin before they sleep */

	/* These may be locks or not, until the threads' behaviour shows which. */
	LOCK_USER_SEMAPHORE,
	LOCK_SYSV_SEMAPHORE,
	LOCK_FUTEX,

	/* Idle: waits for something to happen. */
	LOCK_CONDITION,
	LOCK_JOIN,
	LOCK_BARRIER,
	LOCK_PARKED,
	LOCK_SIGNAL, /* a semaphore that one thread posts for another */
	LOCK_UNCLASSIFIED,
	LOCK_IDLE_SPIN, /* a runtime's worker spins for want of work */
	LOCK_TIMER,
	LOCK_POLL,
	LOCK_PIPE,
	LOCK_SOCKET,
	LOCK_DISK,
	LOCK_CHILD,
	LOCK_OTHER_WAIT,
	LOCK_NOT_SAMPLED,

	LOCK_TYPE_COUNT,
};

static inline bool lock_type__is_user(enum lock_type type)
{
	return type >= LOCK_USER_SPINLOCK;
}

static inline bool lock_type__spins_in_kernel(enum lock_type type)
{
	return type >= LOCK_SPINLOCK && type <= LOCK_RWLOCK_WRITE;
}

static inline bool lock_type__is_idle(enum lock_type type)
{
	return type >= LOCK_CONDITION;
}

/* Returns the type that the `flags` of the contention_begin tracepoint stand for. */
enum lock_type lock_type__from_flags(u64 flags);

/* These return "rwsem:W", and without the way of locking, "rwsem". LOCK_UNKNOWN has NULL. */
const char *lock_type__name(enum lock_type type);
const char *lock_type__family(enum lock_type type);
