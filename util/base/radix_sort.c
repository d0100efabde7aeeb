// SPDX-License-Identifier: GPL-2.0-only
#include "base/radix_sort.h"

#include <string.h>

#include "base/alloc.h"

enum {
	DIGIT_BITS = 8,
	DIGITS = 1 << DIGIT_BITS,
	FEWEST_FOR_RADIX = 32, /* below this, clearing the counts costs more than comparing */
};

/* An item that has a u64 consists of whole words. */
struct layout {
	size_t words, key;
};

static inline u64 key_of(const unaligned_u64 *items, size_t index, struct layout layout)
{
	return items[index * layout.words + layout.key];
}

static inline void copy_item(unaligned_u64 *to, const unaligned_u64 *from, struct layout layout)
{
	for (size_t i = 0; i < layout.words; i++)
		to[i] = from[i];
}

/* An item's place is the number of those that precede it. */
static void place_by_rank(unaligned_u64 *to, const unaligned_u64 *from, size_t count,
			  struct layout layout)
{
	for (size_t i = 0; i < count; i++) {
		u64 key = key_of(from, i, layout);
		size_t rank = 0;

		for (size_t j = 0; j < count; j++)
			rank += j < i ? key_of(from, j, layout) <= key
				      : key_of(from, j, layout) < key;
		copy_item(to + rank * layout.words, from + i * layout.words, layout);
	}
}

static void place_by_digit(unaligned_u64 *to, const unaligned_u64 *from, size_t count,
			   struct layout layout, unsigned int shift)
{
	size_t places[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[(key_of(from, i, layout) >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		copy_item(to + places[(key_of(from, i, layout) >> shift) % DIGITS]++ * layout.words,
			  from + i * layout.words, layout);
}

void radix_sort(void *items, size_t count, size_t item_size, size_t key_offset)
{
	const struct layout layout = { item_size / sizeof(u64), key_offset / sizeof(u64) };
	bool is_sorted = true;
	u64 differing = 0;

	for (size_t i = 1; i < count; i++) {
		is_sorted &= key_of(items, i - 1, layout) <= key_of(items, i, layout);
		differing |= key_of(items, i - 1, layout) ^ key_of(items, i, layout);
	}
	if (is_sorted)
		return;

	AUTO_FREE void *spare = xreallocarray(NULL, count, item_size);
	void *sorted = items;

	if (count < FEWEST_FOR_RADIX) {
		place_by_rank(spare, items, count, layout);
		memcpy(items, spare, count * item_size);
		return;
	}
	while (differing) {
		unsigned int shift = (unsigned int)__builtin_ctzll(differing);
		void *other = sorted == items ? spare : items;

		place_by_digit(other, sorted, count, layout, shift);
		sorted = other;
		differing &= ~((DIGITS - 1ULL) << shift);
	}
	if (sorted != items)
		memcpy(items, sorted, count * item_size);
}
