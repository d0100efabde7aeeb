// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the data at an address in the program's own terms. A static is named by its variable and
 * member, as in "stats" and "shards[2].hits". Anything else is named by the type of the pointer
 * through which an instruction reached it, as in "struct worker" and "count".
 */
#pragma once

#include "names/namer.h"
#include "symbol/dwarf/data_path.h"

struct data_name {
	/* "traffic", "struct worker", "Counter", or a symbol; NULL if nothing is known. */
	const char *object;

	/* The path within it: "rx", "shards[2].hits", "[5]"; "+0x8" without DWARF; or "". */
	const char *member;
	const char *pattern; /* the same without indices: "shards[].hits", "[]" */

	u64 start, size; /* of that member, in the process's addresses; size 0 if unknown */
	bool is_static, is_lock;
	bool is_pointer_name;	  /* `object` is not a type, but the pointer that led to it */
	const char *element_type; /* the struct of the path's last array element, or NULL */

	/*
	 * Unless it is static: the typed object that the byte is in. The type's `addr` may be NULL.
	 */
	struct data_place whole;
};

/* One access of one instruction. A size of 0 is unknown. */
struct data_access {
	u64 address, size;
	struct location code;
};

/*
 * Names the data of an @access that was made in @space at @time. The path stops at a
 * scalar, an atomic or a lock.
 */
struct data_name namer__data(struct namer *namer, const struct address_space *space, u64 time,
			     struct data_access access);

/* Names what the first argument of a call points at, as if at address 0. @call is its last byte. */
struct data_name namer__argument(struct namer *namer, struct location call);

/* Names @size bytes of an object of a known type, as if they were at address 0. */
struct data_name namer__typed_data(struct namer *namer, const struct data_place *place, u64 size);

/* Returns the kernel's static variable that holds @address, or NULL. */
const char *namer__kernel_variable(struct namer *namer, u64 address);
