// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/data_path.h"

#include <dwarf.h>
#include <string.h>

#include "base/str.h"
#include "symbol/dwarf/virtual_bases.h"

enum {
	MOST_DIMENSIONS = 8,
	MOST_VISITS = 1 << 16, /* of members, in one search */
};

struct data_path_search {
	struct data_path *path;
	u64 offset;
	data_goal *is_goal;
	unsigned int visits;
};

static struct data_step *last_step(struct data_path_search *search)
{
	return &search->path->steps[search->path->count - 1];
}

static bool push_step(struct data_path_search *search, const struct data_step *step)
{
	if (search->path->count == DATA_PATH_LONGEST)
		return false;
	search->path->steps[search->path->count++] = *step;
	return true;
}

static bool descend(struct data_path_search *search);

static bool enter_array(struct data_path_search *search, Dwarf_Die *array)
{
	u64 lengths[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
	Dwarf_Die element, child;
	size_t count = 0;

	if (!data_type__of(array, &element))
		return false;
	for (int end = dwarf_child(array, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (count == MOST_DIMENSIONS)
			return false;
		lengths[count++] = data_type__dimension(&child);
	}
	for (size_t i = count; i--;)
		strides[i] =
			i + 1 < count ? strides[i + 1] * lengths[i + 1] : data_type__size(&element);
	for (size_t i = 0; i < count; i++) {
		struct data_step step = { .size = strides[i], .is_element = true };

		if (!step.size)
			return false;
		step.offset =
			search->offset - (search->offset - last_step(search)->offset) % step.size;
		if (i + 1 == count)
			step.type = element;
		if (!push_step(search, &step))
			return false;
	}
	return count && descend(search);
}

static bool is_array(Dwarf_Die *type)
{
	Dwarf_Die bare;

	return data_type__peel(type, &bare) == DW_TAG_array_type;
}

/* Before version 5, DWARF counts from the top bit of the little-endian word at @offset. */
static bool find_first_bit(Dwarf_Die *member, u64 offset, u64 bits, Dwarf_Word *first_bit)
{
	int from_top = dwarf_bitoffset(member), word_size = dwarf_bytesize(member);

	if (die__number(member, DW_AT_data_bit_offset, first_bit))
		return true;
	*first_bit = (offset + (u64)word_size) * 8 - (u64)from_top - bits;
	return from_top >= 0 && word_size > 0;
}

/* False for what has no fixed place in the object: static members and virtual bases. */
static bool read_member(Dwarf_Die *member, struct data_step *outer, struct data_step *step)
{
	Dwarf_Word offset = 0, first_bit, bits;

	*step = (struct data_step){ .name = dwarf_diename(member),
				    .is_base = dwarf_tag(member) == DW_TAG_inheritance };
	if (dwarf_hasattr(member, DW_AT_declaration) || !data_type__of(member, &step->type) ||
	    (dwarf_hasattr(member, DW_AT_data_member_location) &&
	     !die__number(member, DW_AT_data_member_location, &offset)))
		return false;
	step->size = data_type__size(&step->type);
	if (die__number(member, DW_AT_bit_size, &bits) &&
	    find_first_bit(member, offset, bits, &first_bit)) {
		step->is_bit_field = true;
		offset = first_bit / 8;
		step->size = (first_bit % 8 + bits + 7) / 8;
	}
	step->offset = outer->offset + offset;
	step->is_folded = !step->name || str__starts_with(step->name, "_M_") ||
			  data_type__is_wrapper(&outer->type);
	return true;
}

static bool covers(struct data_path_search *search, struct data_step *step)
{
	if (search->offset < step->offset)
		return false;
	if (step->size)
		return search->offset - step->offset < step->size;

	/* Only an array at the very end is flexible. */
	struct data_step *outer = last_step(search);

	return is_array(&step->type) && search->offset >= outer->offset + outer->size;
}

/* The members of one type that hold the byte. Rust's enums keep theirs in variants. */
struct candidates {
	struct data_step largest;
	unsigned int count;
	bool overlap;
};

static bool try_members(struct data_path_search *search, Dwarf_Die *scope, unsigned int depth,
			struct candidates *candidates)
{
	size_t count = search->path->count;
	struct data_step step;
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end && ++search->visits < MOST_VISITS;
	     end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < 2) {
			candidates->overlap = true;
			if (try_members(search, &child, depth + 1, candidates))
				return true;
		}
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    !read_member(&child, last_step(search), &step) || !covers(search, &step))
			continue;
		if (search->is_goal && push_step(search, &step) && descend(search))
			return true;
		search->path->count = count;
		if (!candidates->count++ || step.size > candidates->largest.size)
			candidates->largest = step;
	}
	return false;
}

/*
 * The class of a base does not decide where its virtual bases lie. That of the whole object does.
 */
static bool enter_virtual_base(struct data_path_search *search, Dwarf_Die *type)
{
	const struct data_step *outer = last_step(search);
	struct virtual_base base;

	return !outer->is_base && virtual_base__find(type, search->offset - outer->offset, &base) &&
	       push_step(search, &(struct data_step){ .type = base.type,
						      .offset = outer->offset + base.offset,
						      .size = base.size,
						      .is_base = true,
						      .is_folded = true });
}

static bool descend(struct data_path_search *search)
{
	struct data_step *step = last_step(search);
	Dwarf_Die bare;

	if (search->is_goal && search->is_goal(step, search->offset - step->offset))
		return true;
	if (!data_type__peel(&step->type, &bare) || data_type__is_descriptor(&bare))
		return false;
	if (dwarf_tag(&bare) == DW_TAG_array_type)
		return enter_array(search, &bare);
	if (enter_virtual_base(search, &bare))
		return descend(search);

	struct candidates candidates = { .overlap = dwarf_tag(&bare) == DW_TAG_union_type };

	if (try_members(search, &bare, 0, &candidates))
		return true;

	/* Outside a union, what shares its bytes with a larger member is an empty class. */
	return !search->is_goal && candidates.count &&
	       (candidates.count == 1 || !candidates.overlap) &&
	       push_step(search, &candidates.largest) && descend(search);
}

bool data_path__find(struct data_path *path, const struct data_place *place, data_goal *is_goal)
{
	struct data_step *whole = &path->steps[0];

	*whole = (struct data_step){ .name = place->variable, .type = place->type };
	whole->size = data_type__size(&whole->type);
	path->count = 1;
	if ((s64)place->offset >= 0) {
		if (descend(&(struct data_path_search){ path, place->offset, is_goal, 0 }))
			return true;
		path->count = 1;
		descend(&(struct data_path_search){ path, place->offset, NULL, 0 });
	}
	if (path->count == 1 && place->offset >= whole->size)
		path->count = 0;
	return false;
}

bool data_path__repeats_every(const struct data_path *path, u64 stride)
{
	for (size_t i = 0; i < path->count; i++) {
		const struct data_step *step = &path->steps[i];

		/* A pointer may lead into an array of its type, but a variable stands alone. */
		if ((i ? step->is_element : !step->name) && step->size && stride % step->size == 0)
			return true;
	}
	return false;
}

void data_path__add_bit_fields(struct data_path *path, u64 offset, u64 size, struct strbuf *text)
{
	struct data_step *last = &path->steps[path->count - 1], other;
	Dwarf_Die owner, child;

	if (!last->is_bit_field || !data_type__peel(&last[-1].type, &owner))
		return;
	for (int end = dwarf_child(&owner, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (read_member(&child, last - 1, &other) && other.is_bit_field && other.name &&
		    other.name != last->name && other.offset < offset + size &&
		    offset < other.offset + other.size)
			strbuf__printf(text, "|%s", other.name);
	}
}

static void add_steps(const struct data_path *path, size_t after, bool with_indices,
		      struct strbuf *text)
{
	for (size_t i = after + 1; i < path->count; i++) {
		const struct data_step *step = &path->steps[i];

		if (step->is_element && with_indices)
			strbuf__printf(text, "[%" PRIu64 "]",
				       (step->offset - step[-1].offset) / step->size);
		else if (step->is_element)
			strbuf__puts(text, "[]");
		else if (!step->is_folded)
			strbuf__printf(text, ".%s", step->name);
	}
}

void data_path__add_text(const struct data_path *path, size_t after, struct strbuf *text)
{
	add_steps(path, after, false, text);
}

void data_path__add_indexed_text(const struct data_path *path, size_t after, struct strbuf *text)
{
	add_steps(path, after, true, text);
}
