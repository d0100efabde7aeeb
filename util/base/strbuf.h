// SPDX-License-Identifier: GPL-2.0-only
/* A strbuf is a string that grows as text is appended. All zeros is an empty one. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/vector.h"

struct strbuf {
	char *bytes; /* NULL, or `length` bytes and a NUL */
	size_t length;
	size_t capacity;
};

#define AUTO_STRBUF GUARD(strbuf__exit) struct strbuf

void strbuf__exit(struct strbuf *buffer);

/* Adds @size bytes, for the caller to fill. */
static inline char *strbuf__extend(struct strbuf *buffer, size_t size)
{
	size_t start = buffer->length, end = start + size;
	char *bytes = vector__grow(buffer->bytes, &buffer->capacity, end + 1, 1);

	buffer->bytes = bytes;
	buffer->length = end;
	bytes[end] = '\0';
	return bytes + start;
}

static inline void strbuf__add(struct strbuf *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(strbuf__extend(buffer, size), bytes, size);
}

static inline void strbuf__puts(struct strbuf *buffer, const char *text)
{
	strbuf__add(buffer, text, strlen(text));
}

void strbuf__repeat(struct strbuf *buffer, char byte, size_t count);
void strbuf__printf(struct strbuf *buffer, const char *format, ...) PRINTF(2, 3);
void strbuf__vprintf(struct strbuf *buffer, const char *format, va_list values) PRINTF(2, 0);

/* Keeps the first @length bytes. */
static inline void strbuf__truncate(struct strbuf *buffer, size_t length)
{
	if (length >= buffer->length)
		return;
	buffer->length = length;
	buffer->bytes[length] = '\0';
}

static inline const char *strbuf__text(const struct strbuf *buffer)
{
	return buffer->bytes ?: "";
}
