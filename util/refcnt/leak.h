// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *leak* is an object that still has references. It is a *root* if nothing else holds it, and a
 * *consequence* if a root does, directly or not.
 */
#pragma once

#include "refcnt/history.h"

struct leak {
	const struct traced_object *object;
	bool has_temporary_get; /* one that no global can have kept */
	bool is_put_by_holders; /* in released objects, its gets were put as another was destroyed
				 */

	/* Results. */
	const struct leak *holder; /* NULL for a root, and for one that a global holds itself */
	const struct leak *root;   /* of a consequence; else NULL */
	uintptr_t global;	   /* the address of the variable that leads to it; else 0 */
	u64 pointers;		   /* to it, from globals and other objects */
	bool is_in_cycle;	   /* it is a root, but what it holds also holds it */

	/* For culprits.c. */
	u32 history;
	bool is_suppressed;
};

static inline bool leak__is_root(const struct leak *leak)
{
	return !leak->holder && !leak->global;
}

/* Fills in the results of @leaks, which it may sort first. */
typedef void holder_finder(struct leak *leaks, size_t count, const void *context);
