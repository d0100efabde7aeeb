// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks at this process's memory as a leak checker does. Any word may look like a pointer, and
 * other threads may be running, so nothing here can fault, and every answer is a guess.
 */
#pragma once

#include "base/vector.h"

enum {
	/* A large range is searched in steps of this many bytes, which stay in the cache. */
	MEMORY_STEP = 64 << 10
};

struct memory_range {
	uintptr_t start;
	size_t size;
};

typedef VECTOR(struct memory_range) memory_ranges;

/* Returns false unless all of @range could be read. */
bool memory__read(struct memory_range range, void *into);

/* The size of the C library's heap block that starts at @address; 0 if there seems to be none. */
size_t memory__block_size(uintptr_t address);

/*
 * The heap block around @object, which may be the base of a larger struct, or else @object itself.
 * It does not start before @lowest.
 */
struct memory_range memory__allocation_of(struct memory_range object, uintptr_t lowest);

/* Appends the writable data of the program and its libraries, but not of the C library. */
void memory__add_globals(memory_ranges *ranges);

/*
 * Tells whether a global outside @skipped has the address of @object. The bytes that it reads are
 * taken from @budget, and the answer is false once that is spent.
 */
bool memory__is_in_global(const void *object, struct memory_range skipped, size_t *budget);
