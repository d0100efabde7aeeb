// SPDX-License-Identifier: GPL-2.0-only
#include "code/pointees.h"

#include <dwarf.h>
#include <string.h>

#include "base/str.h"

void pointees__exit(struct pointees *pointees)
{
	pointee_map__exit(&pointees->objects);
}

static struct pointee *object_of(struct pointees *pointees, struct value value)
{
	return &pointees->objects.entries.items[value.root - ROOT_FIRST_OBJECT].value;
}

static struct value add_object(struct pointees *pointees, Dwarf_Die *type,
			       const struct data_place *source)
{
	struct pointee_key key = { .source_type = source->type.addr,
				   .source_variable = source->variable,
				   .source_offset = source->offset };
	Dwarf_Die bare;

	if (!data_type__peel(type, &bare) || data_type__size(type) <= 1)
		return VALUE_UNKNOWN;
	key.type = bare.addr;

	struct value value = { .root = ROOT_FIRST_OBJECT +
				       pointee_map__index(&pointees->objects, key) };

	*object_of(pointees, value) = (struct pointee){ .place.type = *type, .source = *source };
	return value;
}

struct value pointees__address_of(struct pointees *pointees, Dwarf_Die *type)
{
	return add_object(pointees, type, &(struct data_place){ 0 });
}

/* The last name that the source spells on the way to a pointer. GCC's captures start with "__". */
static const char *pointer_name(const struct data_place *place, const struct data_path *path)
{
	for (size_t i = path->count; --i;) {
		const struct data_step *step = &path->steps[i];

		if (step->is_element || step->is_folded)
			continue;

		const char *name = str__after(step->name, "__") ?: step->name;

		return strcmp(name, "this") != 0 ? name : NULL;
	}
	return place->variable ?: place->alias;
}

struct value pointees__read(struct pointees *pointees, const struct data_place *place)
{
	struct data_path path;
	Dwarf_Die pointer, type;

	data_path__find(&path, place, NULL);
	if (!path.count)
		return VALUE_UNKNOWN;

	struct data_step *last = &path.steps[path.count - 1];

	if (last->offset != place->offset ||
	    !(data_type__is_pointer(&last->type) || data_type__is_descriptor(&last->type)) ||
	    !data_type__peel(&last->type, &pointer) || !data_type__of(&pointer, &type))
		return VALUE_UNKNOWN;

	struct value value = path.count == 1 && !place->variable
				     ? pointees__address_of(pointees, &type)
				     : add_object(pointees, &type, place);

	if (value.root)
		value.alias = pointer_name(place, &path);
	return value;
}

bool pointees__resolve(struct pointees *pointees, struct value value, struct pointee *pointee)
{
	struct data_path path;

	*pointee = (struct pointee){ 0 };
	if (value.root >= ROOT_FIRST_OBJECT) {
		*pointee = *object_of(pointees, value);
		pointee->place.offset = value.offset;
		pointee->place.alias = value.alias;
	} else if (value.root == ROOT_FRAME || value.stride == 1 ||
		   !statics__place(pointees->statics, value.offset, &pointee->place)) {
		return false;
	}
	pointee->stride = (s64)value.stride < 0 ? -value.stride : value.stride;
	data_path__find(&path, &pointee->place, NULL);
	return path.count && (!pointee->stride || data_path__repeats_every(&path, pointee->stride));
}

/* Whatever is added to a pointer to numbers leads to another of them. */
static bool is_number(Dwarf_Die *type)
{
	Dwarf_Die bare;

	return data_type__peel(type, &bare) == DW_TAG_base_type;
}

struct value pointees__first_element(struct pointees *pointees, struct value value)
{
	if (value.root < ROOT_FIRST_OBJECT)
		return value;

	Dwarf_Die *type = &object_of(pointees, value)->place.type;
	s64 size = (s64)data_type__size(type);

	/* What lies beside a lone struct may be anything: its payload, or its container. */
	if (value.stride == 1 && is_number(type))
		value.stride = (u64)size;
	if (size > 0 && (s64)value.stride % size == 0 && (value.stride || size <= (s64)sizeof(u64)))
		value.offset = (u64)(((s64)value.offset % size + size) % size);
	return value;
}

struct value pointees__better(struct pointees *pointees, struct value traced, struct value declared)
{
	if (declared.root < ROOT_FIRST_OBJECT || traced.root == ROOT_FRAME)
		return traced;
	if (traced.root == ROOT_ZERO) {
		struct pointee variable;

		return pointees__resolve(pointees, traced, &variable) ? traced : declared;
	}

	u64 size = data_type__size(&object_of(pointees, traced)->place.type);

	traced.alias = traced.alias ?: declared.alias;

	/* A register may hold an address on the way to a member, so its offset proves little. */
	if (traced.stride == 1 || (traced.offset >= size && !declared.offset))
		return declared;
	return data_type__size(&object_of(pointees, declared)->place.type) > size ? declared
										  : traced;
}
