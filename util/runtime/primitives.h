// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *primitive* is what the frames of the runtimes (runtime.h) say about a futex call. glibc's
 * pthread_mutex_lock() is always a lock, and its pthread_join() never is. Where a program builds on
 * a condition variable, a semaphore or a bare futex, names can't tell, and the model judges by
 * behaviour.
 */
#pragma once

#include "data/futex_call.h"
#include "data/lock_type.h"
#include "stack/source_stack.h"

/* Describes a primitive that has several futex words, or one that is not at its start. */
struct futex_layout {
	u64 (*find_start)(const struct futex_call *call, enum lock_type type);
	bool is_condition;
};

/* The memory of a lock that a thread waits for, as in a struct futex_state. */
struct lock_memory {
	const u32 *words;
	u64 offset; /* of those, within the lock */
	enum lock_type type;
};

struct primitive {
	enum lock_type type;		   /* LOCK_FUTEX if nothing is known */
	const struct futex_layout *layout; /* NULL if the lock starts with its one word */
	bool is_never_lock; /* whatever its threads do, as with a runtime's idle workers */

	/* Only the frames of a whole stack tell these. */
	bool is_atomic_wait; /* It is a bare wait for an atomic to change. */
	bool is_32_bit;

	/* Returns the owner's thread id, or 0. It is NULL unless the lock keeps one. */
	u32 (*read_owner)(struct lock_memory memory, const struct primitive *primitive);
};

/* The frames of a stack that are a library's, from the innermost on. */
struct library_frames {
	const struct stack_frame *items;
	size_t count;
	const struct stack_frame *user; /* the next frame, or the last */
};

/* Whether the function of any of the frames matches one of @patterns, which end with NULL. */
bool library_frames__have(const struct library_frames *frames, const char *const *patterns);

/* Returns the primitive that the function is part of. @function may be NULL. */
struct primitive primitive__named(const char *function);

struct primitive primitive__of_frames(const struct library_frames *frames);

/* Whether the name has @word anywhere and in any case, though "block" and "clock" are no "lock". */
bool function__has_word(const char *function, const char *word);

/*
 * Returns "read" for "__GI___libc_read", as the C library calls it inside. It is a part of
 * @function.
 */
const char *library_function__public_name(const char *function);

/* Whether the function around @address calls one whose name has @word. */
bool function__calls_word(struct dso *dso, u64 address, const char *word);

/* Returns the type of a wait, from its arguments as well as from its frames. */
enum lock_type primitive__type_of_call(struct primitive primitive, const struct futex_call *call,
				       const struct machine *machine);

/* Returns the start of the lock that a call of this @type waits for. */
u64 primitive__lock_address(struct primitive primitive, const struct futex_call *call,
			    enum lock_type type);

/* Returns the recorded thread that the lock names as its owner, or 0. */
u32 primitive__owner(struct primitive primitive, struct lock_memory memory,
		     const struct machine *machine);
