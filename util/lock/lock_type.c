// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_type.h"

enum {
	SPIN = 1 << 0,
	READ = 1 << 1,
	WRITE = 1 << 2,
	RT = 1 << 3,
	PERCPU = 1 << 4,
	MUTEX = 1 << 5,
};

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
		[SPIN] = LOCK_SPINLOCK,
		[SPIN | READ] = LOCK_RWLOCK_READ,
		[SPIN | WRITE] = LOCK_RWLOCK_WRITE,
		[READ] = LOCK_RWSEM_READ,
		[WRITE] = LOCK_RWSEM_WRITE,
		[RT] = LOCK_RT_MUTEX,
		[RT | READ] = LOCK_RT_RWLOCK_READ,
		[RT | WRITE] = LOCK_RT_RWLOCK_WRITE,
		[PERCPU | READ] = LOCK_PERCPU_READ,
		[PERCPU | WRITE] = LOCK_PERCPU_WRITE,
		[MUTEX] = LOCK_MUTEX,
		[MUTEX | SPIN] = LOCK_MUTEX,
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
