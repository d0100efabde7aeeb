// SPDX-License-Identifier: GPL-2.0-only
#include "base/arena.h"

#include <string.h>

#include "base/alloc.h"

enum {
	ALIGNMENT = 8,
	SMALLEST_BLOCK = 1 << 10,
	LARGEST_BLOCK = 1 << 20,
};

struct arena_block {
	struct arena_block *older;
	_Alignas(ALIGNMENT) u8 bytes[];
};

void arena__exit(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct arena){ 0 };
}

static void add_block(struct arena *arena, size_t wanted)
{
	size_t usual = MIN(SMALLEST_BLOCK + arena->total, LARGEST_BLOCK);
	size_t size = MAX(wanted, usual);
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->older = arena->blocks;
	arena->blocks = block;
	arena->next = block->bytes;
	arena->room = size;
	arena->total += size;
}

void *arena__alloc(struct arena *arena, size_t count, size_t size)
{
	size_t wanted;

	if (__builtin_mul_overflow(count, size, &wanted) || wanted > PTRDIFF_MAX)
		out_of_memory();
	wanted = (wanted + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!arena->blocks || wanted > arena->room)
		add_block(arena, wanted);

	void *piece = arena->next;

	arena->next += wanted;
	arena->room -= wanted;
	return piece;
}

void *arena__copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena__alloc(arena, 1, size + 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena__strdup(struct arena *arena, const char *text)
{
	return arena__copy(arena, text, strlen(text));
}

char *arena__printf(struct arena *arena, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	AUTO_FREE char *text = xvasprintf(format, values);
	va_end(values);
	return arena__strdup(arena, text);
}
