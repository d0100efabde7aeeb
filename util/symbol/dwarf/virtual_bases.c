// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/virtual_bases.h"

#include <dwarf.h>

enum {
	MOST_BASES = 16,
	MOST_VISITS = 4096,
	DEEPEST_TYPE = 32,
};

struct class_layout {
	Dwarf_Die bases[MOST_BASES]; /* the virtual ones, in the order in which they are placed */
	size_t count;
	unsigned int visits;
};

#define for_each_part(child, type, layout)                                                   \
	for (int end_ = dwarf_child(type, child); !end_ && ++(layout)->visits < MOST_VISITS; \
	     end_ = dwarf_siblingof(child, child))

/* Returns whether @part is a base or a member that takes up room, and gives its bare type. */
static bool type_of_part(Dwarf_Die *part, Dwarf_Die *type)
{
	return (dwarf_tag(part) == DW_TAG_inheritance || dwarf_tag(part) == DW_TAG_member) &&
	       !dwarf_hasattr(part, DW_AT_declaration) && data_type__of(part, type) &&
	       data_type__peel(type, type);
}

static bool is_virtual(Dwarf_Die *part)
{
	return dwarf_tag(part) == DW_TAG_inheritance && dwarf_hasattr(part, DW_AT_virtuality);
}

static void add_bases(struct class_layout *layout, Dwarf_Die *type, unsigned int depth)
{
	Dwarf_Die part, base;

	for_each_part(&part, type, layout)
	{
		if (dwarf_tag(&part) != DW_TAG_inheritance || !type_of_part(&part, &base))
			continue;

		bool is_new = is_virtual(&part) && layout->count < MOST_BASES;

		for (size_t i = 0; i < layout->count; i++)
			is_new &= layout->bases[i].addr != base.addr;
		if (is_new)
			layout->bases[layout->count++] = base;
		if (depth < DEEPEST_TYPE)
			add_bases(layout, &base, depth + 1);
	}
}

/* The end of the last member, leaving out virtual bases and the padding at the end. */
static u64 own_size(struct class_layout *layout, Dwarf_Die *type, unsigned int depth)
{
	Dwarf_Die part, inner;
	Dwarf_Word offset;
	u64 size = 0;

	for_each_part(&part, type, layout)
	{
		if (is_virtual(&part) || !type_of_part(&part, &inner) || depth == DEEPEST_TYPE)
			continue;
		if (!die__number(&part, DW_AT_data_member_location, &offset))
			offset =
				die__number(&part, DW_AT_data_bit_offset, &offset) ? offset / 8 : 0;
		offset += dwarf_tag(&part) == DW_TAG_member ? data_type__size(&inner)
							    : own_size(layout, &inner, depth + 1);
		size = MAX(size, offset);
	}
	return size;
}

static u64 alignment_of(struct class_layout *layout, Dwarf_Die *type, unsigned int depth)
{
	Dwarf_Die part, inner;
	Dwarf_Word alignment = 1, stated;
	int tag = dwarf_tag(type);

	if (depth == DEEPEST_TYPE || die__number(type, DW_AT_alignment, &alignment))
		return alignment ?: 1;
	if (tag == DW_TAG_array_type)
		return data_type__of(type, &inner) && data_type__peel(&inner, &inner)
			       ? alignment_of(layout, &inner, depth + 1)
			       : 1;
	if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type && tag != DW_TAG_union_type)
		return data_type__size(type) ?: 1;
	for_each_part(&part, type, layout)
	{
		if (!type_of_part(&part, &inner))
			continue;
		if (!die__number(&part, DW_AT_alignment, &stated))
			stated = alignment_of(layout, &inner, depth + 1);
		alignment = MAX(alignment, stated);
	}
	return alignment;
}

static u64 round_up(u64 size, u64 alignment)
{
	return size + (alignment - size % alignment) % alignment;
}

bool virtual_base__find(Dwarf_Die *type, u64 offset, struct virtual_base *found)
{
	struct class_layout layout = { .count = 0 };
	bool is_found = false;

	add_bases(&layout, type, 0);
	if (!layout.count)
		return false;

	u64 end = own_size(&layout, type, 0);

	for (Dwarf_Die *base = layout.bases; base < layout.bases + layout.count; base++) {
		u64 size = own_size(&layout, base, 0);
		u64 start = size ? round_up(end, alignment_of(&layout, base, 0)) : end;

		if (offset - start < size) {
			*found = (struct virtual_base){ *base, start, size };
			is_found = true;
		}
		end = start + size;
	}
	return is_found && round_up(end, alignment_of(&layout, type, 0)) == data_type__size(type);
}
