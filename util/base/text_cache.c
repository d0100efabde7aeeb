// SPDX-License-Identifier: GPL-2.0-only
#include "base/text_cache.h"

void text_cache__exit(struct text_cache *cache)
{
	interner__exit(&cache->keys);
	vector__exit(&cache->texts);
	arena__exit(&cache->arena);
	strbuf__exit(&cache->draft);
	*cache = (struct text_cache){ .budget = cache->budget };
}

struct cached_text text_cache__get(struct text_cache *cache, const void *key, size_t size,
				   text_maker *make, void *context)
{
	if (unlikely(cache->arena.total + cache->keys.arena.total > cache->budget))
		text_cache__exit(cache);

	u32 id = interner__add(&cache->keys, key, size)->id;

	if (unlikely(id == cache->texts.count)) {
		struct strbuf *draft = &cache->draft;

		strbuf__truncate(draft, 0);
		make(context, key, draft);

		const char *copy = arena__copy(&cache->arena, strbuf__text(draft), draft->length);

		vector__push(&cache->texts, (struct cached_text){ copy, draft->length });
	}
	return cache->texts.items[id];
}
