// SPDX-License-Identifier: GPL-2.0-only
/* The GNU C library. Other C libraries share many of its names. */
#include <linux/futex.h>

#include "data/lock_events.h"
#include "runtime/runtime.h"

enum {
	/* These are offsets in its types. */
	MUTEX_OWNER = 8,
	MUTEX_USERS = 12,
	RWLOCK_PHASE = 8,
	RWLOCK_WRITERS = 12,
	RWLOCK_WRITER = 24,
	RWLOCK_WRITER_32_BIT = 28,

	RWLOCK_LARGEST_FLAGS = 3,
};

static u64 find_word_pair(const struct futex_call *call, enum lock_type type UNUSED)
{
	return call->address & ~7ULL;
}

static u64 find_rwlock(const struct futex_call *call, enum lock_type type)
{
	return find_word_pair(call, type) -
	       (call->value <= RWLOCK_LARGEST_FLAGS ? RWLOCK_PHASE : 0);
}

static const struct futex_layout condition = { find_word_pair, true },
				 rwlock = { find_rwlock, false };

static u32 read_owner(struct lock_memory memory, const struct primitive *primitive)
{
	u64 writer = (primitive->is_32_bit ? RWLOCK_WRITER_32_BIT : RWLOCK_WRITER) -
		     MIN(memory.offset, RWLOCK_WRITERS);

	if (primitive->layout == &rwlock && writer < FUTEX_STATE_WORDS * sizeof(u32))
		return memory.words[writer / sizeof(u32)];
	return memory.type == LOCK_USER_MUTEX ? memory.words[MUTEX_OWNER / sizeof(u32)] : 0;
}

/* Without names, a count of users after the owner is the only sign that the mutex is glibc's. */
static u32 read_owner_if_used(struct lock_memory memory, const struct primitive *primitive)
{
	return memory.words[MUTEX_USERS / sizeof(u32)] ? read_owner(memory, primitive) : 0;
}

/* Beside any other futex lies the program's data. A stripped program may have glibc linked in. */
static void find_owner_field(struct primitive *primitive, const struct library_frames *frames)
{
	if (library_frames__have(frames,
				 PATTERNS("*pthread_mutex_*lock*", "*pthread_rwlock_*lock*",
					  "*pthread_cond_*wait*", "mtx_*lock", "*lll_lock_wait")))
		primitive->read_owner = read_owner;
	else if (frames->count <= 1 && !frames->items->function)
		primitive->read_owner = read_owner_if_used;
}

/*
 * A join waits on a futex that is not private, for the other thread's id to be cleared. A newer one
 * waits on a state that has a mutex's value, but with a bit set, which a mutex does not use.
 */
static bool is_join(const struct futex_call *call, const struct machine *machine)
{
	if (call->operation & FUTEX_PRIVATE_FLAG)
		return false;
	if (call->value == MUTEX_CONTENDED)
		return futex_call__is_among(call, 1U << FUTEX_WAIT_BITSET);
	return call->value > MUTEX_CONTENDED && machine__has_thread(machine, call->value);
}

static enum lock_type type_of_call(const struct futex_call *call, struct primitive primitive,
				   const struct machine *machine)
{
	/* A condition is waited for with a bit set. A plain wait in there is for its mutex. */
	if (primitive.layout == &condition && futex_call__is_among(call, 1U << FUTEX_WAIT))
		return LOCK_USER_MUTEX;
	return primitive.type == LOCK_FUTEX && is_join(call, machine) ? LOCK_JOIN : LOCK_UNKNOWN;
}

#define ARENA_REMEDY \
	"The threads share an arena of the allocator, so raise or unset MALLOC_ARENA_MAX (M_ARENA_MAX in mallopt()), free blocks in the thread that allocated them, or allocate less often."

/* clang-format off */
const struct runtime glibc_runtime = {
	.name = "glibc",
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS("libc.so*", "libc-[0-9]*.so", "libpthread[-.]*", "ld-*.so*"),
		[LIBRARY_FUNCTIONS] = PATTERNS(
			"pthread_*", "__*pthread_*", "__lll_*", "lll_*", "__futex*", "sem_*wait", "sem_post",
			"__new_sem_*", "do_futex_wait", "syscall", "__*syscall*", "_start"),
		[STARTUP_FUNCTIONS] = PATTERNS("_start", "*clone*"),
		[THREAD_STARTS] = PATTERNS("__libc_start*", "__clone*", "clone", "clone3", "start_thread", "thread_start"),
		[THREAD_MANAGEMENT] = PATTERNS("*pthread_create*", "*pthread_*join*", "*pthread_exit", "thrd_create", "thrd_join"),
	},
	.types = {
		[LOCK_TYPES] = PATTERNS(
			"pthread_mutex_t", "pthread_rwlock_t", "pthread_cond_t", "pthread_barrier_t",
			"pthread_once_t", "pthread_spinlock_t", "sem_t", "mtx_t", "cnd_t"),
		[CONDITION_TYPES] = PATTERNS("pthread_cond_t", "cnd_t"),
	},
	.pairs[RELEASE_BY_TAKER] = PAIRS(
		{ "*pthread_mutex_*", "pthread_mutex_unlock" },
		{ "*pthread_rwlock_*", "pthread_rwlock_unlock" },
		{ "*pthread_spin_*", "pthread_spin_unlock" },
		{ "*mtx_*", "mtx_unlock" },
		{ "*sem_*wait*", "sem_post" }),
	.pairs[LOCK_REMEDY_BY_CALL] = PAIRS(
		{ "*alloc", ARENA_REMEDY },
		{ "free", ARENA_REMEDY },
		{ "operator new*", ARENA_REMEDY },
		{ "operator delete*", ARENA_REMEDY }),
	.primitives = PRIMITIVES(
		{ "*pthread_cond_*", { LOCK_CONDITION, .layout = &condition } },
		{ "cnd_*", { LOCK_CONDITION, .layout = &condition } },
		{ "*pthread_rwlock_*rdlock*", { LOCK_USER_READ, .layout = &rwlock } },
		{ "*pthread_rwlock_*wrlock*", { LOCK_USER_WRITE, .layout = &rwlock } },
		{ "mtx_*", { .type = LOCK_USER_MUTEX } },
		{ "*lll_lock_wait*", { .type = LOCK_USER_MUTEX } },
		{ "*sem_*wait*", { .type = LOCK_USER_SEMAPHORE } }),
	.refine_primitive = find_owner_field,
	.type_of_call = type_of_call,
};
/* clang-format on */
