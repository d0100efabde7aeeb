// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the typed objects that the pointers of one function point into, for pointer_flow.c. Each
 * object is the root of some values (see value.h). For example, if a parameter is a `struct conn
 * *`, then its root is a struct conn, and root + 8 is the member at offset 8.
 */
#pragma once

#include "code/value.h"
#include "symbol/statics.h"

/* What a pointer points at. */
struct pointee {
	struct data_place place;
	struct data_place source; /* where the pointer was kept; its type's `addr` may be NULL */
	u64 stride;		  /* it may be any multiple of this further on */
};

struct pointee_key {
	const void *type, *source_type;
	const char *source_variable;
	u64 source_offset;
};

DEFINE_MAP(pointee_map, struct pointee_key, struct pointee);

/* To initialize it, set `statics` and zero the rest. */
struct pointees {
	struct statics *statics;
	struct pointee_map objects; /* in the order of their roots */
};

void pointees__exit(struct pointees *pointees);

/* Returns a pointer to an object of @type. It is unknown for bytes and incomplete types. */
struct value pointees__address_of(struct pointees *pointees, Dwarf_Die *type);

/* Returns the value stored at @place. It is unknown unless that is a pointer or a reference. */
struct value pointees__read(struct pointees *pointees, const struct data_place *place);

/* False if @value points into no typed object, or not always at the same member of it. */
bool pointees__resolve(struct pointees *pointees, struct value value, struct pointee *pointee);

/* Where @value points into an array of its type, the same byte of the element at its root. */
struct value pointees__first_element(struct pointees *pointees, struct value value);

/* Returns the more informative of two values of one word: `conn + 8` rather than `mutex + 0`. */
struct value pointees__better(struct pointees *pointees, struct value traced,
			      struct value declared);
