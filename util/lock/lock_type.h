// SPDX-License-Identifier: GPL-2.0-only
/* The kinds of lock, and the way in which one was wanted. */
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

	/* In user space. */
	LOCK_USER_MUTEX,
	LOCK_USER_READ,
	LOCK_USER_WRITE,
	LOCK_GIL,
	LOCK_USER_SEMAPHORE, /* these two may be either, until tnext_owner use shows which */
	LOCK_FUTEX,

	/* Waits for something to happen, which are not contention. */
	LOCK_CONDITION,
	LOCK_JOIN,
	LOCK_BARRIER,
	LOCK_PARKED,
	LOCK_SIGNAL, /* a semaphore that one thread posts for another */
	LOCK_UNCLASSIFIED,

	LOCK_TYPE_COUNT,
};

static inline bool lock_type__is_user(enum lock_type type)
{
	return type >= LOCK_USER_MUTEX;
}

static inline bool lock_type__is_idle(enum lock_type type)
{
	return type >= LOCK_CONDITION;
}

/* From the `flags` of the contention_begin tracepoint. */
enum lock_type lock_type__from_flags(u64 flags);

/* "rwsem:W", and without the way, "rwsem". NULL for LOCK_UNKNOWN. */
const char *lock_type__name(enum lock_type type);
const char *lock_type__family(enum lock_type type);
