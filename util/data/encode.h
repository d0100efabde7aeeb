// SPDX-License-Identifier: GPL-2.0-only
/*
 * Appends numbers, strings and records to a buffer, in this host's byte order. Only the writers in
 * data/ use this.
 */
#pragma once

#include <string.h>

#include "base/strbuf.h"
#include "data/format.h"

static inline void encode__u32(struct strbuf *out, u32 value)
{
	strbuf__add(out, &value, sizeof(value));
}

static inline void encode__u64(struct strbuf *out, u64 value)
{
	strbuf__add(out, &value, sizeof(value));
}

/* Adds @size bytes, and zeros up to a multiple of @unit. */
static inline void encode__padded(struct strbuf *out, const void *bytes, size_t size, size_t unit)
{
	if (size)
		strbuf__add(out, bytes, size);
	strbuf__repeat(out, 0, (unit - size % unit) % unit);
}

/* Adds @text with its NUL. */
static inline void encode__text(struct strbuf *out, const char *text)
{
	strbuf__add(out, text, strlen(text) + 1);
}

/* Adds a record, or returns false if @body is more than one can hold. */
static inline bool encode__record(struct strbuf *out, u32 type, u16 misc, const struct strbuf *body)
{
	size_t size = sizeof(struct perf_event_header) + body->length + -body->length % sizeof(u64);
	struct perf_event_header header = { type, misc, (u16)size };

	if (size > UINT16_MAX)
		return false;
	strbuf__add(out, &header, sizeof(header));
	encode__padded(out, body->bytes, body->length, sizeof(u64));
	return true;
}
