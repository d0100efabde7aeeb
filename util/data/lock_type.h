// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kinds of thing that a thread can wait for. Waits for a lock are ranked as contention. The
 * others, which the code calls *idle*, are listed apart. The order of the types means nothing.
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

	/* In user space. */
	LOCK_USER_SPINLOCK,
	LOCK_USER_MUTEX,
	LOCK_USER_READ,
	LOCK_USER_WRITE,
	LOCK_GIL,
	LOCK_FILE,
	LOCK_QUEUE,	   /* its waiters each sleep on a word of their own */
	LOCK_RETRIED,	   /* Its waiters sleep on a timer, and try again. */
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
	LOCK_IDLE_SPIN,	   /* a runtime's worker spins for want of work */
	LOCK_MESSAGE_POLL, /* A process spins until its partners have sent something. */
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

enum lock_trait {
	TRAIT_USER = 1 << 0, /* It is not one of the kernel's own locks. */
	TRAIT_IDLE = 1 << 1,
	TRAIT_UNDECIDED = 1 << 2, /* Only the threads' behaviour shows whether it is a lock. */
	TRAIT_SPINS_IN_KERNEL = 1 << 3,
	TRAIT_LIBRARY_MUTEX = 1 << 4, /* Time in a library's function of this type is overhead. */
	TRAIT_ARGUMENT = 1 << 5,      /* The call that waits is given it, and so can name it. */
	TRAIT_NAMED_BY_CALL = 1 << 6, /* Its system call is part of its name. */
};

struct lock_type_properties {
	const char *name; /* such as "rwsem:W"; NULL for LOCK_UNKNOWN */
	unsigned int traits;
	const char *family; /* without the way of locking, as "rwsem"; NULL if that is its name */
	const char *sole_name; /* Every lock of this type is called so; or NULL. */
};

extern const struct lock_type_properties lock_types[LOCK_TYPE_COUNT];

/* Whether it has any of the @traits. */
static inline bool lock_type__has(enum lock_type type, unsigned int traits)
{
	return lock_types[type].traits & traits;
}

static inline bool lock_type__is_user(enum lock_type type)
{
	return lock_type__has(type, TRAIT_USER);
}

static inline bool lock_type__spins_in_kernel(enum lock_type type)
{
	return lock_type__has(type, TRAIT_SPINS_IN_KERNEL);
}

static inline bool lock_type__is_idle(enum lock_type type)
{
	return lock_type__has(type, TRAIT_IDLE);
}

static inline bool lock_type__is_surely_lock(enum lock_type type)
{
	return !lock_type__has(type, TRAIT_IDLE | TRAIT_UNDECIDED);
}

static inline const char *lock_type__name(enum lock_type type)
{
	return lock_types[type].name;
}

static inline const char *lock_type__family(enum lock_type type)
{
	return lock_types[type].family ?: lock_types[type].name;
}

/* Returns the type to show for a lock that was waited for as both. */
enum lock_type lock_type__prevailing(enum lock_type a, enum lock_type b);

/* Returns the type that the `flags` of the contention_begin tracepoint stand for. */
enum lock_type lock_type__from_flags(u64 flags);
