// SPDX-License-Identifier: GPL-2.0-only
/*
 * An arena hands out memory piece by piece, and frees it all at once in arena__exit(). Pieces are
 * zeroed, never move, and are aligned for integers and pointers. All zeros is an empty arena. It is
 * not thread-safe.
 */
#pragma once

#include "base/types.h"

struct arena {
	struct arena_block *blocks;
	u8 *next;
	size_t room;
	size_t total;
};

void arena__exit(struct arena *arena);

void *arena__alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* The copy is followed by a NUL, so that counted text becomes a string. */
void *arena__copy(struct arena *arena, const void *bytes, size_t size);
char *arena__strdup(struct arena *arena, const char *text);
char *arena__printf(struct arena *arena, const char *format, ...) PRINTF(2, 3);

#define arena__new(arena, type, count) ((type *)arena__alloc(arena, count, sizeof(type)))
