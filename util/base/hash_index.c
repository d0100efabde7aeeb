// SPDX-License-Identifier: GPL-2.0-only
#include "base/hash_index.h"

#include "base/alloc.h"

enum {
	FEWEST_SLOTS = 16
};

void hash_index__exit(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){ 0 };
}

static void place_slot(struct hash_index *index, struct hash_slot slot)
{
	u32 at = slot.hash & index->mask;

	while (index->slots[at].place)
		at = (at + 1) & index->mask;
	index->slots[at] = slot;
}

static void grow(struct hash_index *index, size_t fewest_slots)
{
	struct hash_slot *old_slots = index->slots;
	size_t old_size = old_slots ? (size_t)index->mask + 1 : 0;
	size_t size = MAX(old_size * 2, fewest_slots);

	if (size > UINT32_MAX)
		out_of_memory();
	index->slots = xcalloc(size, sizeof(*index->slots));
	index->mask = (u32)size - 1;
	for (size_t i = 0; i < old_size; i++) {
		if (old_slots[i].place)
			place_slot(index, old_slots[i]);
	}
	free(old_slots);
}

void hash_index__reserve(struct hash_index *index, u32 count)
{
	if (count > index->mask / 2)
		grow(index, 4ULL << (31 - __builtin_clz(count)));
}

void hash_index__append(struct hash_index *index, u32 hash)
{
	if (index->count >= index->mask / 2)
		grow(index, FEWEST_SLOTS);
	place_slot(index, (struct hash_slot){ hash, ++index->count });
}

static u32 slot_of(const struct hash_index *index, u32 position, u32 hash)
{
	u32 at = hash & index->mask;

	while (index->slots[at].place != position + 1)
		at = (at + 1) & index->mask;
	return at;
}

void hash_index__remove(struct hash_index *index, u32 position, u32 hash, u32 last_hash)
{
	struct hash_slot *slots = index->slots;
	u32 mask = index->mask;
	u32 hole = slot_of(index, position, hash);

	slots[slot_of(index, --index->count, last_hash)].place = position + 1;

	/* A probe stops at a free slot, so pull back each slot that was pushed past the hole. */
	for (u32 at = (hole + 1) & mask; slots[at].place; at = (at + 1) & mask) {
		if (((at - slots[at].hash) & mask) >= ((at - hole) & mask)) {
			slots[hole] = slots[at];
			hole = at;
		}
	}
	slots[hole].place = 0;
}
