// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"

void interner__exit(struct interner *interner)
{
	vector__exit(&interner->by_id);
	hash_index__exit(&interner->index);
	arena__exit(&interner->arena);
}

const struct interned *interner__find(const struct interner *interner, const void *bytes,
				      size_t size)
{
	u32 hash = hash__bytes(bytes, size);
	const struct hash_slot *slot = NULL;

	while ((slot = hash_index__next(&interner->index, hash, slot))) {
		const struct interned *known = interner->by_id.items[slot->place - 1];

		if (known->size == size && (!size || !memcmp(known->bytes, bytes, size)))
			return known;
	}
	return NULL;
}

const struct interned *interner__add(struct interner *interner, const void *bytes, size_t size)
{
	const struct interned *known = interner__find(interner, bytes, size);

	if (known)
		return known;
	if (size > UINT32_MAX)
		out_of_memory();

	struct interned *copy = arena__alloc(&interner->arena, 1, sizeof(*copy) + size + 1);

	copy->id = interner->index.count;
	copy->size = (u32)size;
	if (size)
		memcpy(copy->bytes, bytes, size);
	hash_index__append(&interner->index, hash__bytes(bytes, size));
	vector__push(&interner->by_id, copy);
	return copy;
}

const char *interner__printf(struct interner *interner, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	AUTO_FREE char *text = xvasprintf(format, values);
	va_end(values);
	return interner__string(interner, text);
}
