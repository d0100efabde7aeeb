// SPDX-License-Identifier: GPL-2.0-only
/* Names the data at an address in the program's own terms. It questions dsos, and caches. */
#pragma once

#include "session/resolver.h"

/* Texts are interned, and last as long as the namer. */
struct datum {
	/* "traffic", "struct worker", "Counter", or a symbol; NULL if nothing is known. */
	const char *object;

	/* The path within it: "rx", "shards[2].hits", "[5]"; "+0x8" without DWARF; or "". */
	const char *member;
	const char *pattern; /* the same without indices: "shards[].hits", "[]" */

	u64 start, size; /* of that member, in the process's addresses; size 0 if unknown */
	bool is_static;
};

struct data_namer;

struct data_namer *data_namer__new(const struct machine *machine);
void data_namer__delete(struct data_namer *namer);

/*
 * A static by its variable; anything else by the type that the instruction at @code takes its
 * address from. The path stops at a scalar, an atomic or a lock.
 */
struct datum data_namer__name(struct data_namer *namer, const struct address_space *space, u64 time,
			      u64 address, struct location code);
