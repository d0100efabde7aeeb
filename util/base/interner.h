// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps one copy of each distinct string or run of bytes, and numbers them from 0 in the order in
 * which they came. Copies never move, are aligned for integers and are followed by a NUL, so equal
 * content means an equal pointer. All zeros is an empty interner. One thread at a time.
 */
#pragma once

#include "base/arena.h"
#include "base/hash_index.h"
#include "base/vector.h"

struct interned {
	u32 id;
	u32 size;
	_Alignas(u64) char bytes[];
};

struct interner {
	VECTOR(const struct interned *) by_id;
	struct hash_index index;
	struct arena arena;
};

void interner__exit(struct interner *interner);

const struct interned *interner__add(struct interner *interner, const void *bytes, size_t size);

/* NULL if these bytes were never added. */
const struct interned *interner__find(const struct interner *interner, const void *bytes,
				      size_t size);

static inline const char *interner__string(struct interner *interner, const char *text)
{
	return interner__add(interner, text, strlen(text))->bytes;
}

const char *interner__printf(struct interner *interner, const char *format, ...) PRINTF(2, 3);
