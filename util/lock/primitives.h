// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the frames of well-known libraries say about a futex call. glibc's pthread_mutex_lock() is
 * always a lock, and its pthread_join() never is. Where a program builds on a condition variable, a
 * semaphore or a bare futex, names can't tell, and sleeps/contention.h judges by behaviour.
 */
#pragma once

#include "data/futex_call.h"
#include "lock/lock_type.h"
#include "stack/source_stack.h"

/* How a futex word lies within its lock. */
enum futex_layout {
	LAYOUT_PLAIN,
	LAYOUT_GLIBC_CONDITION,
	LAYOUT_GLIBC_RWLOCK,
	LAYOUT_RUST_RWLOCK,
};

/* Only glibc's locks keep their owner's thread id. Beside any other futex lies the program's data.
 */
enum owner_field {
	OWNER_ABSENT,
	OWNER_PRESENT,
	OWNER_POSSIBLE, /* no frame has a name, as in a stripped program with a static libc */
};

struct primitive {
	enum lock_type type; /* LOCK_FUTEX if nothing is known */
	enum futex_layout layout;
	bool is_never_lock;  /* whatever its threads do, as with a runtime's idle workers */
	bool is_atomic_wait; /* C++'s std::atomic::wait(), with nothing known built on it */

	/* Only the frames of a whole stack tell these. */
	enum owner_field owner_field;
	bool is_32_bit;
};

/* Returns the primitive that the function is part of. @function may be NULL. */
struct primitive primitive__named(const char *function);

/* Whether the name has @word anywhere and in any case, though "block" and "clock" are no "lock". */
bool function__has_word(const char *function, const char *word);

/* Judges the library frames of a stack, which are its first @count. @user is the next, or the last.
 */
struct primitive primitive__of_frames(const struct stack_frame *frames, size_t count,
				      const struct stack_frame *user);

/*
 * Whether the static @variable, which may be NULL, is a library's table of *proxy words*. A futex
 * has 32 bits, so a wait for an atomic of another size sleeps on the word that its address hashes
 * to.
 */
bool variable__holds_proxy_words(const char *variable);

/* Returns the type of a wait, from its arguments as well as from its frames. */
enum lock_type futex_call__type(const struct futex_call *call, struct primitive primitive,
				const struct machine *machine);

/* Returns the start of the lock. A condition variable and an rwlock have two futex words. */
u64 futex_call__lock_address(const struct futex_call *call, enum lock_type type,
			     enum futex_layout layout);

/*
 * Returns the thread that holds a lock of glibc's, or 0. @words are those of a futex_state,
 * which start @offset bytes into the lock.
 */
u32 futex_state__owner(const u32 *words, u64 offset, enum lock_type type,
		       struct primitive primitive, const struct machine *machine);
