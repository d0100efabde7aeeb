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
	LOCK_TYPE_COUNT,
};

/* From the `flags` of the contention_begin tracepoint. */
enum lock_type lock_type__from_flags(u64 flags);

/* "rwsem:W", and without the way, "rwsem". NULL for LOCK_UNKNOWN. */
const char *lock_type__name(enum lock_type type);
const char *lock_type__family(enum lock_type type);
