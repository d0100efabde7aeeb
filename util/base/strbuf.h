// SPDX-License-Identifier: GPL-2.0-only
/* Text that grows. All zeros is an empty buffer. */
#pragma once

#include <stdarg.h>

#include "base/types.h"

struct strbuf {
	char *bytes; /* NULL, or `length` bytes and a NUL */
	size_t length;
	size_t capacity;
};

#define AUTO_STRBUF GUARD(strbuf__exit) struct strbuf

void strbuf__exit(struct strbuf *buffer);

/* Adds @size bytes, for the caller to fill. */
char *strbuf__extend(struct strbuf *buffer, size_t size);

void strbuf__add(struct strbuf *buffer, const void *bytes, size_t size);
void strbuf__puts(struct strbuf *buffer, const char *text);
void strbuf__repeat(struct strbuf *buffer, char byte, size_t count);
void strbuf__printf(struct strbuf *buffer, const char *format, ...) PRINTF(2, 3);
void strbuf__vprintf(struct strbuf *buffer, const char *format, va_list values) PRINTF(2, 0);

/* Keeps the first @length bytes. */
void strbuf__truncate(struct strbuf *buffer, size_t length);

static inline const char *strbuf__text(const struct strbuf *buffer)
{
	return buffer->bytes ?: "";
}
