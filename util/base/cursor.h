// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cursor reads untrusted bytes, such as those of a file, with bounds checks. It holds a position,
 * an end and a byte order.
 *
 * Reading past the end yields zeros or NULL and sets `overrun`, which stays set. So a parser reads
 * all its fields and then checks once; a loop over a foreign count checks as it goes, or takes
 * its whole array first with cursor__array().
 */
#pragma once

#include <byteswap.h>
#include <string.h>

#include "base/types.h"

struct cursor {
	const u8 *at;
	const u8 *end;
	bool swapped; /* the bytes are not in this host's order */
	bool overrun;
};

static inline struct cursor cursor__over(const void *bytes, size_t size, bool swapped)
{
	return (struct cursor){ .at = bytes, .end = (const u8 *)bytes + size, .swapped = swapped };
}

static inline size_t cursor__left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

/* Steps over @size bytes, and returns where they start. */
static inline const void *cursor__bytes(struct cursor *cursor, u64 size)
{
	if (unlikely(size > cursor__left(cursor))) {
		cursor->at = cursor->end;
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

static inline const void *cursor__array(struct cursor *cursor, u64 count, size_t item_size)
{
	u64 size;

	return cursor__bytes(cursor,
			     __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* Steps over @size bytes, and returns a cursor over them alone. */
static inline struct cursor cursor__slice(struct cursor *cursor, u64 size)
{
	const u8 *start = cursor->at;
	bool fits = size <= cursor__left(cursor);

	cursor__bytes(cursor, size);
	return fits ? cursor__over(start, size, cursor->swapped) : *cursor;
}

/* Steps over a string and its NUL. One that lacks its NUL is an overrun. */
static inline const char *cursor__string(struct cursor *cursor)
{
	return cursor__bytes(cursor, strnlen((const char *)cursor->at, cursor__left(cursor)) + 1);
}

static inline void cursor__copy(struct cursor *cursor, void *into, size_t size)
{
	if (likely(size <= cursor__left(cursor)))
		memcpy(into, cursor->at, size);
	else
		memset(into, 0, size);
	cursor__bytes(cursor, size);
}

static inline u8 cursor__u8(struct cursor *cursor)
{
	u8 value;

	cursor__copy(cursor, &value, sizeof(value));
	return value;
}

static inline u16 cursor__u16(struct cursor *cursor)
{
	u16 value;

	cursor__copy(cursor, &value, sizeof(value));
	return unlikely(cursor->swapped) ? bswap_16(value) : value;
}

static inline u32 cursor__u32(struct cursor *cursor)
{
	u32 value;

	cursor__copy(cursor, &value, sizeof(value));
	return unlikely(cursor->swapped) ? bswap_32(value) : value;
}

static inline u64 cursor__u64(struct cursor *cursor)
{
	u64 value;

	cursor__copy(cursor, &value, sizeof(value));
	return unlikely(cursor->swapped) ? bswap_64(value) : value;
}
