// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes what is known of a machine word without running the program. A *value* is root + offset
 * + stride * n, for some unknown n. That is enough to follow `&table->buckets[h].mutex` through
 * shifts and adds.
 */
#pragma once

#include "base/types.h"

enum {
	ROOT_ZERO,  /* a number, or a link address */
	ROOT_FRAME, /* the canonical frame address */
	ROOT_FIRST_OBJECT,
};

struct value {
	u64 offset, stride;
	u32 root;
	u32 unknown;	   /* values that share this, unless it is 0, share their n */
	const char *alias; /* the name of the pointer that it was derived from, or NULL */
};

#define VALUE_UNKNOWN ((struct value){ .stride = 1 })

struct value value__add(struct value a, struct value b);
struct value value__scale(struct value value, u64 factor);

/* Returns a value that covers both @a and @b, for a place where two paths meet. */
struct value value__either(struct value a, struct value b);

static inline bool value__equals(struct value a, struct value b)
{
	return a.root == b.root && a.offset == b.offset && a.stride == b.stride &&
	       a.unknown == b.unknown && a.alias == b.alias;
}
