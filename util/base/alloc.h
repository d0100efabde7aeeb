// SPDX-License-Identifier: GPL-2.0-only
/*
 * These functions allocate memory and never return NULL. Running out of memory ends the program. So
 * check any size that comes from a file against that file before you allocate it.
 */
#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "base/types.h"

_Noreturn void out_of_memory(void);

/* Returns @memory, which a library allocated. Ends the program if it is NULL. */
void *must_allocate(void *memory) __attribute__((returns_nonnull));

/* libiberty has the first three too. Defining them all makes its demangler use ours. */
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list values) PRINTF(1, 0) __attribute__((returns_nonnull));

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

#define AUTO_FREE GUARD(free_pointer)

/* Takes a pointer out of its guard, to hand it to a new owner. */
#define MOVE(pointer)                           \
	({                                      \
		__auto_type moved_ = (pointer); \
		(pointer) = NULL;               \
		moved_;                         \
	})
