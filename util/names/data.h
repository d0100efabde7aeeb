// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the data at an address in the program's own terms. A static is named by its variable and
 * member, as in "stats" and "shards[2].hits". Anything else is named by the type of the pointer
 * through which an instruction reached it, as in "struct worker" and "count".
 */
#pragma once

#include "names/namer.h"

struct data_name {
	/* "traffic", "struct worker", "Counter", or a symbol; NULL if nothing is known. */
	const char *object;

	/* The path within it: "rx", "shards[2].hits", "[5]"; "+0x8" without DWARF; or "". */
	const char *member;
	const char *pattern; /* the same without indices: "shards[].hits", "[]" */

	u64 start, size; /* of that member, in the process's addresses; size 0 if unknown */
	bool is_static;
};

/*
 * Names @address, which the instruction at @code used in @space at @time. The path stops at a
 * scalar, an atomic or a lock.
 */
struct data_name namer__data(struct namer *namer, const struct address_space *space, u64 time,
			     u64 address, struct location code);

/* Returns the kernel's static variable that holds @address, or NULL. */
const char *namer__kernel_variable(struct namer *namer, u64 address);
