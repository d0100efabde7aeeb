// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a stack says: which of the program's own functions took or released a lock, and, for a futex
 * call, what kind of thing it was. Each distinct stack is looked at once, by one thread.
 */
#pragma once

#include "base/map.h"
#include "lock/lock_type.h"
#include "names/namer.h"

/* How a futex word lies within its lock. */
enum futex_layout {
	LAYOUT_PLAIN,
	LAYOUT_GLIBC_CONDITION,
	LAYOUT_GLIBC_RWLOCK,
	LAYOUT_RUST_RWLOCK,
};

enum {
	SITE_CALLS = 3
};

/* Texts are interned, so they compare as pointers. */
struct lock_site {
	const char *function; /* NULL if nothing is known; an address if only that is */
	const char *label;    /* with an offset in the kernel, or a line in user space */
	struct source_line source;
	struct dso *dso; /* with `address`, the call; or NULL */
	u64 address;
	VECTOR(const char *) callers; /* the functions above it, innermost first */
	VECTOR(const char *) stack;   /* the label of every frame, from the leaf on */

	/* Of a futex call. */
	enum lock_type type; /* LOCK_FUTEX unless a frame tells more */
	enum futex_layout layout;
	bool is_in_library;		   /* the stack has no frame of the program's own */
	struct location calls[SITE_CALLS]; /* the first returns into the program */
	size_t call_count;
};

DEFINE_MAP(site_by_stack, const struct stack *, struct lock_site *);

struct sites {
	const struct machine *machine;
	struct namer *namer;
	struct notes *notes;
	unsigned int skipped_frames; /* of a kernel stack, that can't be the caller */

	/* These start as zeros. */
	struct site_by_stack by_stack;
	struct lock_site nowhere;
	bool knows_kernel;
	struct text_range {
		u64 start, end;
	} locking_text[2];
};

void sites__exit(struct sites *sites);

/* Forgets what the stacks said, so that each is read again when it is next asked for. */
void sites__forget(struct sites *sites);

/* @stack is an event's, or NULL. */
const struct lock_site *sites__of(struct sites *sites, const struct stack *stack, bool is_user);

/* The variable that holds a lock of the kernel's, or NULL. */
const char *sites__kernel_variable(struct sites *sites, u64 address);

/* The two halves of sites__of(). */
void site__read_kernel_stack(struct lock_site *site, struct sites *sites,
			     const struct stack *stack);
void site__read_user_stack(struct lock_site *site, struct sites *sites, const struct stack *stack);
