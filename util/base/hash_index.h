// SPDX-License-Identifier: GPL-2.0-only
/*
 * This is the open-addressed hash table under map.h and interner.h. It maps a hash to positions in
 * an array that its owner keeps. It stores the hashes, so it can grow without seeing the keys. All
 * zeros is an empty index.
 */
#pragma once

#include <string.h>

#include "base/types.h"

struct hash_slot {
	u32 hash;
	u32 place; /* the position plus one; 0 in a free slot */
};

struct hash_index {
	struct hash_slot *slots;
	u32 mask;
	u32 count;
};

static inline u64 hash__mix(u64 state, u64 word)
{
	unsigned __int128 product = (unsigned __int128)(state ^ word) * 0x9e3779b97f4a7c15;

	return (u64)product ^ (u64)(product >> 64);
}

static inline u32 hash__bytes(const void *key, size_t size)
{
	const u8 *bytes = key;
	u64 state = size;
	u64 word;

	/* Unrolled, the loop lets the key of a map stay in registers. */
#pragma GCC unroll 4
	for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		state = hash__mix(state, word);
	}
	if (size) {
		for (word = 0; size; size--)
			word = word << 8 | *bytes++;
		state = hash__mix(state, word);
	}
	return (u32)(state ^ state >> 32);
}

/* The next used slot with @hash after @slot (NULL: the first), or NULL. */
static inline struct hash_slot *hash_index__next(const struct hash_index *index, u32 hash,
						 const struct hash_slot *slot)
{
	if (unlikely(!index->slots))
		return NULL;
	for (u32 at = slot ? (u32)(slot - index->slots) + 1 : hash;; at++) {
		struct hash_slot *candidate = &index->slots[at & index->mask];

		if (!candidate->place)
			return NULL;
		if (candidate->hash == hash)
			return candidate;
	}
}

void hash_index__exit(struct hash_index *index);

/* Makes room for @count positions in all, so that the index is not rebuilt on the way there. */
void hash_index__reserve(struct hash_index *index, u32 count);

/* Indexes the next position, which is index->count. */
void hash_index__append(struct hash_index *index, u32 hash);

/* Removes @position, and moves the last position into its place. The owner must do the same. */
void hash_index__remove(struct hash_index *index, u32 position, u32 hash, u32 last_hash);
