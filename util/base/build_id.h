// SPDX-License-Identifier: GPL-2.0-only
/* A build id is the hash that a linker stores in a binary to identify that exact build. */
#pragma once

#include <string.h>

#include "base/types.h"

enum {
	BUILD_ID_MAX = 20
};

struct build_id {
	u8 size;		/* 0: unknown */
	u8 bytes[BUILD_ID_MAX]; /* zeros after `size` */
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX + 1];
};

/* A longer id is cut, as it is in a recording. */
static inline struct build_id build_id__from(const void *bytes, size_t size)
{
	struct build_id id = { .size = (u8)MIN(size, BUILD_ID_MAX) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

/* Ignores the sizes, because old recordings pad every id with zeros to the full length. */
static inline bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, BUILD_ID_MAX);
}

static inline struct build_id_text build_id__text(const struct build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct build_id_text text = { 0 };

	for (size_t i = 0; i < id->size; i++) {
		text.hex[2 * i] = digits[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return text;
}
