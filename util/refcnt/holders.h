// SPDX-License-Identifier: GPL-2.0-only
/*
 * Separates the *root* leaks from the objects that something else still holds.
 *
 * It looks for pointers to the objects, as a leak checker does: in the program's globals, in the
 * whole allocation of each object, and in the blocks of the heap that those lead to, such as an
 * array of children. An object is *held* if such pointers account for all its references. One that
 * a root holds is a *consequence*. Where objects hold only one another, one of them counts as the
 * root.
 */
#pragma once

#include "refcnt/history.h"
#include "refcnt/memory.h"

struct leak {
	const struct traced_object *object;
	bool has_temporary_get; /* one that no global can have kept */

	/* Results. */
	const struct leak *holder; /* NULL for a root, and for one that a global holds itself */
	const struct leak *root;   /* of a consequence; else NULL */
	uintptr_t global;	   /* the address of the variable that leads to it; else 0 */
	u64 pointers;		   /* to it, from globals and other objects */
	bool is_in_cycle;	   /* it is a root, but what it holds also holds it */

	/* The caller's own. */
	u32 history;
	bool is_suppressed;
};

static inline bool leak__is_root(const struct leak *leak)
{
	return !leak->holder && !leak->global;
}

/* Sorts @leaks by address, and sets their holders. @own_memory has the debugger's own pointers. */
void leaks__find_holders(struct leak *leaks, size_t count, struct memory_range own_memory);
