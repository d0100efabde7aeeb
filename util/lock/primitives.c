// SPDX-License-Identifier: GPL-2.0-only
#include "lock/primitives.h"

#include <elf.h>
#include <fnmatch.h>
#include <linux/futex.h>

#include "base/str.h"
#include "data/lock_events.h"

enum {
	RUST_READERS_BLOCKED = 0x7fffffff, /* an RwLock is held for writing, and readers wait */

	/* Offsets in the C library's types. */
	MUTEX_OWNER = 8,
	MUTEX_USERS = 12,
	RWLOCK_PHASE = 8,
	RWLOCK_WRITERS = 12,
	RWLOCK_WRITER = 24,
	RWLOCK_WRITER_32_BIT = 28,
	RWLOCK_LARGEST_FLAGS = 3,
};

/* The first pattern that matches a function counts. Letter case does not. */
static const struct {
	const char *pattern;
	struct primitive primitive;
} patterns[] = {
	{ "*pthread_cond_*", { LOCK_CONDITION, .layout = LAYOUT_GLIBC_CONDITION } },
	{ "cnd_*", { LOCK_CONDITION, .layout = LAYOUT_GLIBC_CONDITION } },
	{ "*pthread_rwlock_*rdlock*", { LOCK_USER_READ, .layout = LAYOUT_GLIBC_RWLOCK } },
	{ "*pthread_rwlock_*wrlock*", { LOCK_USER_WRITE, .layout = LAYOUT_GLIBC_RWLOCK } },
	{ "std::*rwlock*::read*", { LOCK_USER_READ, .layout = LAYOUT_RUST_RWLOCK } },
	{ "std::*rwlock*::write*", { LOCK_USER_WRITE, .layout = LAYOUT_RUST_RWLOCK } },
	{ "*rwlock*shared*", { .type = LOCK_USER_READ } },
	{ "*rwlock*", { .type = LOCK_USER_WRITE } },

	/* Waits for an event, some of which run through the frames of a mutex. */
	{ "*mutex*::await*", { LOCK_CONDITION, .is_never_lock = true } },
	{ "*mutex*lockwhen*", { LOCK_CONDITION, .is_never_lock = true } },
	{ "absl::*notification*", { LOCK_CONDITION, .is_never_lock = true } },
	{ "absl::*blockingcounter*", { LOCK_CONDITION, .is_never_lock = true } },
	{ "absl::*condvar::wait*", { LOCK_CONDITION, .is_never_lock = true } },
	{ "*__atomic_futex_*", { LOCK_CONDITION, .is_never_lock = true } }, /* a future */
	{ "gomp_barrier*", { .type = LOCK_TEAM_BARRIER } },
	{ "gomp_loop_end*", { .type = LOCK_TEAM_BARRIER } },
	{ "gomp_parallel*", { .type = LOCK_TEAM_BARRIER } },
	{ "__kmpc_barrier*", { .type = LOCK_TEAM_BARRIER } },
	{ "*barrier*", { LOCK_BARRIER, .is_never_lock = true } },
	{ "*latch*", { LOCK_BARRIER, .is_never_lock = true } },
	{ "*join*", { LOCK_JOIN, .is_never_lock = true } },
	{ "std::*park*", { .type = LOCK_PARKED } },
	{ "*condvar*", { .type = LOCK_CONDITION } },
	{ "*cond_wait*", { .type = LOCK_CONDITION } },

	/* CPython builds its events and queues on its locks. */
	{ "_py*", { .type = LOCK_USER_SEMAPHORE } },
	{ "*mutex*", { .type = LOCK_USER_MUTEX } },
	{ "mtx_*", { .type = LOCK_USER_MUTEX } },
	{ "*lll_lock_wait*", { .type = LOCK_USER_MUTEX } },
	{ "gomp_critical*", { .type = LOCK_USER_MUTEX } },
	{ "gomp_atomic*", { .type = LOCK_USER_MUTEX } },
	{ "__kmpc_critical*", { .type = LOCK_USER_MUTEX } },
	{ "omp_set_*lock*", { .type = LOCK_USER_MUTEX } },
	{ "*sem_*wait*", { .type = LOCK_USER_SEMAPHORE } },
	{ "*semaphore*", { .type = LOCK_USER_SEMAPHORE } },
};

struct primitive primitive__named(const char *function)
{
	/* A template's arguments are the program's types, whatever they are called. */
	AUTO_FREE char *name = xstrndup(function ?: "",
					function && *function ? 1 + strcspn(function + 1, "<") : 0);

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (!fnmatch(patterns[i].pattern, name, FNM_CASEFOLD))
			return patterns[i].primitive;
	}
	return (struct primitive){ .type = LOCK_FUTEX };
}

bool function__has_word(const char *function, const char *word)
{
	for (const char *at = function; at && (at = strcasestr(at, word)); at++) {
		/* A capital starts a word, as in DbLock, unless it follows another, as in BLOCK. */
		const char *joined_by = *at == 'l' ? "bBcC" : *at == 'L' ? "BC" : "";

		if (at == function || !strchr(joined_by, at[-1]) || (*at == 'L' && at[1] == 'o'))
			return true;
	}
	return false;
}

static bool is_python(const struct dso *dso)
{
	return !fnmatch("python[23]*", dso->name, 0) || !fnmatch("libpython*", dso->name, 0) ||
	       !strcmp(dso->name, "python");
}

static bool is_musl(const struct stack_frame *frames, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strstr(frames[i].function ?: "", "__timedwait"))
			return true;
	}
	return strstr(frames->dso->identity.path, "musl") && strstr(frames->dso->name, ".so");
}

static bool is_lock(enum lock_type type)
{
	return type < LOCK_USER_SEMAPHORE;
}

static enum owner_field find_owner_field(const struct stack_frame *frames, size_t count)
{
	static const char *const takers[] = { "*pthread_mutex_*lock*", "*pthread_rwlock_*lock*",
					      "*pthread_cond_*wait*", "mtx_*lock",
					      "*lll_lock_wait" };

	if (is_musl(frames, count))
		return OWNER_ABSENT;
	for (size_t i = 0; i < count; i++) {
		if (STR_MATCHES_ANY(takers, frames[i].function))
			return OWNER_PRESENT;
	}
	return count <= 1 && !frames->function ? OWNER_POSSIBLE : OWNER_ABSENT;
}

static bool has_atomic_wait(const struct stack_frame *frames, size_t count)
{
	static const char *const waits[] = { "std::*atomic_wait*", "std::*__platform_wait*" };

	for (size_t i = 0; i < count; i++) {
		if (STR_MATCHES_ANY(waits, frames[i].function))
			return true;
	}
	return false;
}

/* The innermost match decides, unless a lock is built on it or an event is built on that lock. */
struct primitive primitive__of_frames(const struct stack_frame *frames, size_t count,
				      const struct stack_frame *user)
{
	struct primitive found = { .type = LOCK_FUTEX };

	/* Go parks goroutines without the kernel, so a thread that sleeps has none to run. */
	if (dso__binary(frames->dso)->is_go)
		return (struct primitive){ LOCK_PARKED, .is_never_lock = true };
	for (size_t i = 0; i < count && !found.is_never_lock; i++) {
		struct primitive outer = primitive__named(frames[i].function);

		/* musl's condition variables sleep on a word of the waiter's own. */
		if (outer.layout && is_musl(frames, i))
			outer.layout = LAYOUT_PLAIN;
		if (found.type == LOCK_FUTEX ||
		    (outer.is_never_lock && outer.type == LOCK_CONDITION))
			found = outer;
		else if (is_lock(outer.type) && !is_lock(found.type))
			found.type = outer.type;
	}

	/* CPython has no other use for condition variables. */
	if (found.layout == LAYOUT_GLIBC_CONDITION && is_python(user->dso))
		found.type = LOCK_GIL;
	found.is_atomic_wait = found.type == LOCK_FUTEX && has_atomic_wait(frames, count);
	found.owner_field = find_owner_field(frames, count);
	found.is_32_bit = dso__binary(user->dso)->machine == EM_386;
	return found;
}

bool variable__holds_proxy_words(const char *variable)
{
	static const char *const tables[] = { "std::*__waiter_pool*", "std::*_contention_table*" };

	return STR_MATCHES_ANY(tables, variable);
}

static bool is_thread(const struct machine *machine, u32 tid)
{
	return tid && tid != ID_UNKNOWN && machine__task_at(machine, tid, UINT64_MAX)->tid == tid;
}

enum lock_type futex_call__type(const struct futex_call *call, struct primitive primitive,
				const struct machine *machine)
{
	if (futex_call__inherits(call))
		return LOCK_USER_MUTEX;
	if (futex_call__is_among(call, 1U << FUTEX_WAIT_REQUEUE_PI))
		return LOCK_CONDITION;

	/* glibc waits for a condition with a bit set. A plain wait in there is for the mutex. */
	if (primitive.layout == LAYOUT_GLIBC_CONDITION &&
	    futex_call__is_among(call, 1U << FUTEX_WAIT))
		return LOCK_USER_MUTEX;

	/* A join waits on a futex that is not private, for the other's tid to be cleared. */
	if (primitive.type == LOCK_FUTEX && !(call->operation & FUTEX_PRIVATE_FLAG) &&
	    call->value > MUTEX_CONTENDED && is_thread(machine, call->value))
		return LOCK_JOIN;

	/* Newer glibc joins on a state with a mutex's value, but a mutex waits without a bit set.
	 */
	if (primitive.type == LOCK_FUTEX && !(call->operation & FUTEX_PRIVATE_FLAG) &&
	    call->value == MUTEX_CONTENDED && futex_call__is_among(call, 1U << FUTEX_WAIT_BITSET))
		return LOCK_JOIN;

	/* Readers wake nobody afterwards, so without symbols only this tells them from idlers. */
	if (primitive.type == LOCK_FUTEX && call->value == RUST_READERS_BLOCKED)
		return LOCK_USER_READ;
	return primitive.type;
}

u64 futex_call__lock_address(const struct futex_call *call, enum lock_type type,
			     enum futex_layout layout)
{
	u64 pair = call->address & ~7ULL;

	if (layout == LAYOUT_PLAIN ||
	    (type == LOCK_USER_MUTEX && futex_call__is_among(call, 1U << FUTEX_WAIT)))
		return call->address;
	if (layout == LAYOUT_RUST_RWLOCK)
		return call->address - (type == LOCK_USER_WRITE ? sizeof(u32) : 0);
	if (layout == LAYOUT_GLIBC_RWLOCK && call->value <= RWLOCK_LARGEST_FLAGS)
		return pair - RWLOCK_PHASE;
	return pair;
}

u32 futex_state__owner(const u32 *words, u64 offset, enum lock_type type,
		       struct primitive primitive, const struct machine *machine)
{
	u64 writer = (primitive.is_32_bit ? RWLOCK_WRITER_32_BIT : RWLOCK_WRITER) -
		     MIN(offset, RWLOCK_WRITERS);
	u32 tid = 0;

	if (primitive.owner_field == OWNER_ABSENT)
		return 0;
	if (primitive.layout == LAYOUT_GLIBC_RWLOCK && writer < FUTEX_STATE_WORDS * sizeof(u32))
		tid = words[writer / sizeof(u32)];
	else if (type == LOCK_USER_MUTEX)
		tid = words[MUTEX_OWNER / sizeof(u32)];

	/* Without names, a count of users after the owner is the only sign of glibc's mutex. */
	if (primitive.owner_field == OWNER_POSSIBLE && !words[MUTEX_USERS / sizeof(u32)])
		return 0;
	return is_thread(machine, tid) ? tid : 0;
}
