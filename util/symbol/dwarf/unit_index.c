// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/unit_index.h"

/* Applies the macro @action to each vector of @index. */
#define FOR_EACH_PART(action, index)          \
	do {                                  \
		action(&(index)->texts);      \
		action(&(index)->files);      \
		action(&(index)->functions);  \
		action(&(index)->variables);  \
		action(&(index)->scopes);     \
		action(&(index)->ranges);     \
		action(&(index)->by_address); \
		action(&(index)->calls);      \
	} while (0)

void unit_index__exit(struct unit_index *index)
{
	if (index->packed)
		free(index->packed);
	else
		FOR_EACH_PART(vector__exit, index);
	*index = (struct unit_index){ 0 };
}

void unit_index__clear(struct unit_index *index)
{
#define CLEAR(part) ((part)->count = 0)
	FOR_EACH_PART(CLEAR, index);
	index->summary = (struct unit_summary){ 0 };
}

static bool contains(struct address_range range, u64 address)
{
	return range.start <= address && address < range.end;
}

u32 unit_index__function_at(const struct unit_index *index, u64 address)
{
	const struct function_range *all = index->by_address.items;
	size_t before = PARTITION_POINT(i, index->by_address.count, all[i].range.start <= address);

	return before && contains(all[before - 1].range, address) ? (u32)all[before - 1].scope
								  : INDEX_NONE;
}

u32 unit_index__inlined_at(const struct unit_index *index, u32 scope, u64 address)
{
	const struct indexed_scope *scopes = index->scopes.items;

	for (u32 child = scope + 1; child < scopes[scope].end; child = scopes[child].end) {
		size_t end = child + 1 < index->scopes.count ? scopes[child + 1].first_range
							     : index->ranges.count;

		for (size_t i = scopes[child].first_range; scopes[child].is_inlined && i < end;
		     i++) {
			if (contains(index->ranges.items[i], address))
				return child;
		}
	}
	return INDEX_NONE;
}

static size_t padding_after(u64 size)
{
	return -size % sizeof(u64);
}

static void put_array(struct strbuf *bytes, const void *items, u64 count, size_t item_size)
{
	strbuf__add(bytes, &count, sizeof(count));
	strbuf__add(bytes, items, count * item_size);
	strbuf__repeat(bytes, 0, padding_after(count * item_size));
}

void unit_index__pack(struct unit_index *index, struct strbuf *bytes)
{
#define PUT(part) put_array(bytes, (part)->items, (part)->count, vector__item_size(part))
	strbuf__add(bytes, &index->summary, sizeof(index->summary));
	FOR_EACH_PART(PUT, index);
}

static void *take_array(struct cursor *bytes, size_t *count, size_t item_size)
{
	*count = cursor__u64(bytes);

	const void *items = cursor__array(bytes, *count, item_size);

	cursor__bytes(bytes, padding_after(*count * item_size));
	return (void *)items;
}

bool unit_index__unpack(struct unit_index *index, struct strbuf *packed)
{
#define TAKE(part) ((part)->items = take_array(&bytes, &(part)->count, vector__item_size(part)))
	struct cursor bytes = cursor__over(packed->bytes, packed->length, false);

	index->packed = MOVE(packed->bytes);
	cursor__copy(&bytes, &index->summary, sizeof(index->summary));
	FOR_EACH_PART(TAKE, index);
	return !bytes.overrun && !cursor__left(&bytes);
}
