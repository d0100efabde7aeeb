// SPDX-License-Identifier: GPL-2.0-only
#include "data/lock_type.h"

#include <string.h>

#include "data/lock_events.h"

#define IDLE (TRAIT_USER | TRAIT_IDLE)

/* clang-format off */
const struct lock_type_properties lock_types[LOCK_TYPE_COUNT] = {
	[LOCK_SEMAPHORE] = { .name = "semaphore" },
	[LOCK_SPINLOCK] = { "spinlock", .traits = TRAIT_SPINS_IN_KERNEL },
	[LOCK_RWLOCK_READ] = { "rwlock:R", .traits = TRAIT_SPINS_IN_KERNEL, .family = "rwlock" },
	[LOCK_RWLOCK_WRITE] = { "rwlock:W", .traits = TRAIT_SPINS_IN_KERNEL, .family = "rwlock" },
	[LOCK_RWSEM_READ] = { "rwsem:R", .family = "rwsem" },
	[LOCK_RWSEM_WRITE] = { "rwsem:W", .family = "rwsem" },
	[LOCK_RT_MUTEX] = { .name = "rt-mutex" },
	[LOCK_RT_RWLOCK_READ] = { "rwlock-rt:R", .family = "rwlock-rt" },
	[LOCK_RT_RWLOCK_WRITE] = { "rwlock-rt:W", .family = "rwlock-rt" },
	[LOCK_PERCPU_READ] = { "pcpu-sem:R", .family = "pcpu-sem" },
	[LOCK_PERCPU_WRITE] = { "pcpu-sem:W", .family = "pcpu-sem" },
	[LOCK_MUTEX] = { .name = "mutex" },
	[LOCK_ADDRESS_SPACE] = { "address-space", .sole_name = "&mm->mmap_lock" },
	[LOCK_USER_SPINLOCK] = { "user-spinlock", .traits = TRAIT_USER | TRAIT_ARGUMENT },
	[LOCK_USER_MUTEX] = { "user-mutex", .traits = TRAIT_USER | TRAIT_LIBRARY_MUTEX | TRAIT_ARGUMENT },
	[LOCK_USER_READ] = { "user-rwlock:R", .traits = TRAIT_USER | TRAIT_LIBRARY_MUTEX | TRAIT_ARGUMENT, .family = "user-rwlock" },
	[LOCK_USER_WRITE] = { "user-rwlock:W", .traits = TRAIT_USER | TRAIT_LIBRARY_MUTEX | TRAIT_ARGUMENT, .family = "user-rwlock" },
	[LOCK_GIL] = { "GIL", .traits = TRAIT_USER | TRAIT_ARGUMENT, .sole_name = "GIL" },
	[LOCK_FILE] = { "file-lock", .traits = TRAIT_USER | TRAIT_NAMED_BY_CALL },
	[LOCK_QUEUE] = { "queue-lock", .traits = TRAIT_USER | TRAIT_ARGUMENT },
	[LOCK_RETRIED] = { "retried-lock", .traits = TRAIT_USER | TRAIT_NAMED_BY_CALL },
	[LOCK_TEAM_BARRIER] = { "omp-barrier", .traits = TRAIT_USER | TRAIT_ARGUMENT },
	[LOCK_USER_SEMAPHORE] = { "user-semaphore", .traits = TRAIT_USER | TRAIT_UNDECIDED | TRAIT_ARGUMENT },
	[LOCK_SYSV_SEMAPHORE] = { "sysv-semaphore", .traits = TRAIT_USER | TRAIT_UNDECIDED | TRAIT_ARGUMENT | TRAIT_NAMED_BY_CALL },
	[LOCK_FUTEX] = { "futex", .traits = TRAIT_USER | TRAIT_UNDECIDED | TRAIT_ARGUMENT },
	[LOCK_CONDITION] = { "condition", .traits = IDLE | TRAIT_ARGUMENT },
	[LOCK_JOIN] = { "join", .traits = IDLE },
	[LOCK_BARRIER] = { "barrier", .traits = IDLE | TRAIT_ARGUMENT },
	[LOCK_PARKED] = { "parked", .traits = IDLE | TRAIT_ARGUMENT },
	[LOCK_SIGNAL] = { "signal", .traits = IDLE | TRAIT_ARGUMENT },
	[LOCK_UNCLASSIFIED] = { "unclassified", .traits = IDLE | TRAIT_ARGUMENT },
	[LOCK_IDLE_SPIN] = { "idle-spin", .traits = IDLE },
	[LOCK_MESSAGE_POLL] = { "message-poll", .traits = IDLE },
	[LOCK_TIMER] = { "sleep", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_POLL] = { "poll", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_PIPE] = { "pipe", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_SOCKET] = { "socket", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_DISK] = { "disk", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_CHILD] = { "child", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_OTHER_WAIT] = { "other", .traits = IDLE | TRAIT_NAMED_BY_CALL },
	[LOCK_NOT_SAMPLED] = { "not-sampled", .traits = IDLE | TRAIT_NAMED_BY_CALL, .sole_name = "[no stack]" },
};
/* clang-format on */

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

/*
 * A lock that sleeps has a spinlock inside, at the same address. Names only make a tie repeatable.
 */
enum lock_type lock_type__prevailing(enum lock_type a, enum lock_type b)
{
	if (!a || !b || a == b)
		return a ?: b;
	if (lock_type__spins_in_kernel(a) != lock_type__spins_in_kernel(b))
		return lock_type__spins_in_kernel(a) ? b : a;
	return strcmp(lock_type__name(a), lock_type__name(b)) < 0 ? a : b;
}
