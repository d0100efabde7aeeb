// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *site* is what one stack says about a wait or a release: which of the program's own functions
 * made it, from which line, and through which library primitive or system call. Each distinct stack
 * is read once. Sites use the namer, and so serve one thread at a time.
 */
#pragma once

#include "execution/sites/system_calls.h"
#include "execution/sites/wrappers.h"
#include "runtime/primitives.h"
#include "ui/view.h"

enum {
	SITE_CALLS = 6
};

/* Texts are interned, so they compare as pointers. */
struct lock_site {
	/* These are of the program's own code, or of the kernel's if the stack has no other. */
	const char *function; /* NULL if nothing is known; an address if only that is */
	struct source_line source;
	struct dso *dso; /* with `address`, the call; or NULL */
	u64 address;

	const char *label; /* as `contention` shows the caller, with an offset or a line */
	const char *kernel_function; /* that took a lock of the kernel's, or NULL */
	stack_entries callers;	     /* all functions from that one outwards, or from `function` */
	VECTOR(const char *) stack;  /* the label of every frame, from the leaf on */

	/* Of a wait in user space. */
	struct system_call call;
	struct primitive primitive;
	struct code_address runtime_call; /* under a function that a runtime has named; or zeros */
	bool hides_function; /* Its function left by a tail call, and can't be named. */
	bool is_in_library;  /* the stack has no frame of the program's own */
	const char *wrapper; /* the outermost of the program's own, or NULL */
	struct code_address sole_lock_wrapper; /* its code, if it has no parameter to name a lock */

	/*
	 * Whether a yield or a bare futex follows a failed atomic attempt, and on which variable.
	 */
	bool retries_atomic;
	const char *atomic_name; /* or NULL */

	/* Whether a wrapper, or the function itself, is called so. */
	bool has_lock_name, has_unlock_name, has_barrier_name;
	struct location calls[SITE_CALLS]; /* return addresses in the program, innermost first */
	size_t call_count;
};

struct site_key {
	const struct stack *stack;
	u64 is_user;
};

DEFINE_MAP(site_by_stack, struct site_key, struct lock_site *);
DEFINE_MAP(call_by_stack, const struct stack *, const char *);

struct sites {
	struct namer *namer;
	struct notes *notes;
	unsigned int skipped_frames; /* of a kernel stack, that can't be the caller */
	struct lock_wrappers wrappers;

	/* These start as zeros. */
	struct site_by_stack by_stack;
	struct call_by_stack polled_calls;
	bool knows_kernel;
};

void sites__exit(struct sites *sites);

/* Has each stack read again when it is next asked for, as after learning of more wrappers. */
void sites__forget(struct sites *sites);

/*
 * Notes that /proc named the system call at @stack, before its site is asked for. That call gets no
 * type, since each of its sleeps has its own.
 */
void sites__note_call(struct sites *sites, const struct stack *stack, const char *name);

/* @is_user says whose lock it is. @stack may be NULL. The site lasts until sites__forget(). */
const struct lock_site *sites__of(struct sites *sites, const struct stack *stack, bool is_user);

/* The name of the kernel's lock that a waiter with this @stack wanted, or NULL. */
const char *sites__kernel_lock(struct sites *sites, u64 address, enum lock_type type,
			       const struct stack *stack);

/* The two halves of sites__of(). */
void site__read_kernel_stack(struct lock_site *site, struct sites *sites,
			     const struct stack *stack);
void site__read_user_stack(struct lock_site *site, struct sites *sites, const struct stack *stack,
			   bool is_user_lock);
