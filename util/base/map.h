// SPDX-License-Identifier: GPL-2.0-only
/*
 * Typed hash maps. DEFINE_MAP(name, key_type, value_type) declares `struct name`, which is empty
 * when all zeros, `struct name_entry { key, value }`, and:
 *
 *   name__find(map, key)            the value, or NULL
 *   name__at(map, key)              the value, added as zeros if the key is new
 *   name__claim(map, key, &is_new)  the same, telling whether it was
 *   name__index(map, key)           as name__at(), but the entry's position: a dense id
 *   name__remove(map, key)          moves the last entry into the gap; false if there is none
 *   name__exit(map)
 *
 * Keys are compared as bytes, so they must have no padding. Entries stand in `map->entries`, a
 * vector, in the order in which they came. Adding or removing one invalidates pointers to others.
 */
#pragma once

#include "base/hash_index.h"
#include "base/vector.h"

#define map__count(map) ((map)->entries.count)
#define map__for_each(entry, map) vector__for_each(entry, &(map)->entries)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define DEFINE_MAP(name, key_type, value_type)                                                  \
	struct name##_entry {                                                                   \
		key_type key;                                                                   \
		value_type value;                                                               \
	};                                                                                      \
                                                                                                \
	struct name {                                                                           \
		VECTOR(struct name##_entry) entries;                                            \
		struct hash_index index;                                                        \
	};                                                                                      \
                                                                                                \
	UNUSED static inline void name##__exit(struct name *map)                                \
	{                                                                                       \
		vector__exit(&map->entries);                                                    \
		hash_index__exit(&map->index);                                                  \
	}                                                                                       \
                                                                                                \
	/* The key's position plus one, or 0. */                                                \
	static inline u32 name##__place(const struct name *map, key_type key)                   \
	{                                                                                       \
		u32 hash = hash__bytes(&key, sizeof(key_type));                                 \
		const struct hash_slot *slot = NULL;                                            \
                                                                                                \
		while ((slot = hash_index__next(&map->index, hash, slot))) {                    \
			if (!map->entries.items) /* every slot has its entry */                 \
				__builtin_unreachable();                                        \
			if (!memcmp(&map->entries.items[slot->place - 1].key, &key,             \
				    sizeof(key_type)))                                          \
				return slot->place;                                             \
		}                                                                               \
		return 0;                                                                       \
	}                                                                                       \
                                                                                                \
	UNUSED static inline value_type *name##__find(const struct name *map, key_type key)     \
	{                                                                                       \
		u32 place = name##__place(map, key);                                            \
                                                                                                \
		return place ? &map->entries.items[place - 1].value : NULL;                     \
	}                                                                                       \
                                                                                                \
	static inline u32 name##__index(struct name *map, key_type key)                         \
	{                                                                                       \
		u32 place = name##__place(map, key);                                            \
                                                                                                \
		if (likely(place))                                                              \
			return place - 1;                                                       \
		hash_index__append(&map->index, hash__bytes(&key, sizeof(key_type)));           \
		vector__push(&map->entries, (struct name##_entry){ .key = key });               \
		return map->index.count - 1;                                                    \
	}                                                                                       \
                                                                                                \
	UNUSED static inline value_type *name##__at(struct name *map, key_type key)             \
	{                                                                                       \
		u32 position = name##__index(map, key);                                         \
                                                                                                \
		return &map->entries.items[position].value;                                     \
	}                                                                                       \
                                                                                                \
	UNUSED static inline value_type *name##__claim(struct name *map, key_type key,          \
						       bool *is_new)                            \
	{                                                                                       \
		size_t known = map__count(map);                                                 \
		value_type *value = name##__at(map, key);                                       \
                                                                                                \
		*is_new = map__count(map) > known;                                              \
		return value;                                                                   \
	}                                                                                       \
                                                                                                \
	UNUSED static inline bool name##__remove(struct name *map, key_type key)                \
	{                                                                                       \
		u32 place = name##__place(map, key);                                            \
                                                                                                \
		if (!place)                                                                     \
			return false;                                                           \
		struct name##_entry *last = &map->entries.items[--map->entries.count];          \
                                                                                                \
		hash_index__remove(&map->index, place - 1, hash__bytes(&key, sizeof(key_type)), \
				   hash__bytes(&last->key, sizeof(key_type)));                  \
		map->entries.items[place - 1] = *last;                                          \
		return true;                                                                    \
	}                                                                                       \
                                                                                                \
	struct name
/* NOLINTEND(bugprone-macro-parentheses) */
