// SPDX-License-Identifier: GPL-2.0-only
/*
 * Caches the text that was made for each key. The cache empties itself when it outgrows its budget,
 * so a text is valid only until the next call. It is not thread-safe.
 */
#pragma once

#include "base/interner.h"
#include "base/strbuf.h"

struct cached_text {
	const char *bytes; /* may hold NULs, and is followed by one */
	size_t length;
};

/* All zeros but for the budget is an empty cache. */
struct text_cache {
	size_t budget; /* in bytes */
	struct interner keys;
	VECTOR(struct cached_text) texts; /* by the key's id */
	struct arena arena;
	struct strbuf draft;
};

typedef void text_maker(void *context, const void *key, struct strbuf *out);

void text_cache__exit(struct text_cache *cache);

/* Calls @make if the key is new. */
struct cached_text text_cache__get(struct text_cache *cache, const void *key, size_t size,
				   text_maker *make, void *context);
