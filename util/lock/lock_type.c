// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_type.h"

#include "data/lock_events.h"

static const struct {
	const char *name, *family;
} names[LOCK_TYPE_COUNT] = {
	[LOCK_SEMAPHORE] = { "semaphore", "semaphore" },
	[LOCK_SPINLOCK] = { "spinlock", "spinlock" },
	[LOCK_RWLOCK_READ] = { "rwlock:R", "rwlock" },
	[LOCK_RWLOCK_WRITE] = { "rwlock:W", "rwlock" },
	[LOCK_RWSEM_READ] = { "rwsem:R", "rwsem" },
	[LOCK_RWSEM_WRITE] = { "rwsem:W", "rwsem" },
	[LOCK_RT_MUTEX] = { "rt-mutex", "rt-mutex" },
	[LOCK_RT_RWLOCK_READ] = { "rwlock-rt:R", "rwlock-rt" },
	[LOCK_RT_RWLOCK_WRITE] = { "rwlock-rt:W", "rwlock-rt" },
	[LOCK_PERCPU_READ] = { "pcpu-sem:R", "pcpu-sem" },
	[LOCK_PERCPU_WRITE] = { "pcpu-sem:W", "pcpu-sem" },
	[LOCK_MUTEX] = { "mutex", "mutex" },
	[LOCK_ADDRESS_SPACE] = { "address-space", "address-space" },
	[LOCK_USER_SPINLOCK] = { "user-spinlock", "user-spinlock" },
	[LOCK_FILE] = { "file-lock", "file-lock" },
	[LOCK_QUEUE] = { "queue-lock", "queue-lock" },
	[LOCK_TEAM_BARRIER] = { "omp-barrier", "omp-barrier" },
	[LOCK_SYSV_SEMAPHORE] = { "sysv-semaphore", "sysv-semaphore" },
	[LOCK_USER_MUTEX] = { "user-mutex", "user-mutex" },
	[LOCK_USER_READ] = { "user-rwlock:R", "user-rwlock" },
	[LOCK_USER_WRITE] = { "user-rwlock:W", "user-rwlock" },
	[LOCK_GIL] = { "GIL", "GIL" },
	[LOCK_USER_SEMAPHORE] = { "user-semaphore", "user-semaphore" },
	[LOCK_FUTEX] = { "futex", "futex" },
	[LOCK_CONDITION] = { "condition", "condition" },
	[LOCK_JOIN] = { "join", "join" },
	[LOCK_BARRIER] = { "barrier", "barrier" },
	[LOCK_PARKED] = { "parked", "parked" },
	[LOCK_SIGNAL] = { "signal", "signal" },
	[LOCK_UNCLASSIFIED] = { "unclassified", "unclassified" },
	[LOCK_IDLE_SPIN] = { "idle-spin", "idle-spin" },
	[LOCK_TIMER] = { "sleep", "sleep" },
	[LOCK_POLL] = { "poll", "poll" },
	[LOCK_PIPE] = { "pipe", "pipe" },
	[LOCK_SOCKET] = { "socket", "socket" },
	[LOCK_DISK] = { "disk", "disk" },
	[LOCK_CHILD] = { "child", "child" },
	[LOCK_OTHER_WAIT] = { "other", "other" },
	[LOCK_NOT_SAMPLED] = { "not-sampled", "not-sampled" },
};

enum lock_type lock_type__from_flags(u64 flags)
{
	static const enum lock_type by_flags[] = {
		[0] = LOCK_SEMAPHORE,
		[CONTENTION_SPIN] = LOCK_SPINLOCK,
		[CONTENTION_SPIN | CONTENTION_READ] = LOCK_RWLOCK_READ,
		[CONTENTION_SPIN | CONTENTION_WRITE] = LOCK_RWLOCK_WRITE,
		[CONTENTION_READ] = LOCK_RWSEM_READ,
		[CONTENTION_WRITE] = LOCK_RWSEM_WRITE,
		[CONTENTION_RT] = LOCK_RT_MUTEX,
		[CONTENTION_RT | CONTENTION_READ] = LOCK_RT_RWLOCK_READ,
		[CONTENTION_RT | CONTENTION_WRITE] = LOCK_RT_RWLOCK_WRITE,
		[CONTENTION_PERCPU | CONTENTION_READ] = LOCK_PERCPU_READ,
		[CONTENTION_PERCPU | CONTENTION_WRITE] = LOCK_PERCPU_WRITE,
		[CONTENTION_MUTEX] = LOCK_MUTEX,
		[CONTENTION_MUTEX | CONTENTION_SPIN] = LOCK_MUTEX,
	};

	return flags < ARRAY_SIZE(by_flags) ? by_flags[flags] : LOCK_UNKNOWN;
}

const char *lock_type__name(enum lock_type type)
{
	return names[type].name;
}

const char *lock_type__family(enum lock_type type)
{
	return names[type].family;
}
