// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/data_type.h"

#include <dwarf.h>
#include <string.h>

enum {
	MOST_ALIASES = 32,
};

bool die__number(Dwarf_Die *die, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

/* With -fdebug-types-section, the type may be a stub that names the real one by its signature. */
bool data_type__of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	Dwarf_Die real;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type))
		return false;
	if (dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), &real))
		*type = real;
	return true;
}

static bool is_alias(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

/* Takes off one typedef or qualifier. */
static bool unalias(Dwarf_Die *type)
{
	return is_alias(type) && data_type__of(type, type);
}

int data_type__peel(Dwarf_Die *type, Dwarf_Die *bare)
{
	*bare = *type;
	for (int i = 0; i < MOST_ALIASES && unalias(bare);)
		i++;
	return is_alias(bare) ? 0 : dwarf_tag(bare);
}

bool data_type__is_pointer(Dwarf_Die *type)
{
	Dwarf_Die bare;
	int tag = data_type__peel(type, &bare);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

bool data_type__is_descriptor(Dwarf_Die *type)
{
	Dwarf_Die bare;

	return data_type__peel(type, &bare) == DW_TAG_array_type &&
	       dwarf_hasattr(&bare, DW_AT_data_location);
}

u64 data_type__dimension(Dwarf_Die *subrange)
{
	Dwarf_Word length;

	if (die__number(subrange, DW_AT_count, &length))
		return length;
	return die__number(subrange, DW_AT_upper_bound, &length) ? length + 1 : 0;
}

/* libdw can't size an array of a stub, nor one in a unit without a language, such as dwz makes. */
u64 data_type__size(Dwarf_Die *type)
{
	Dwarf_Die element = *type, bare, child;
	Dwarf_Word size, count = 1;

	if (data_type__is_descriptor(type))
		return sizeof(u64);
	if (!dwarf_aggregate_size(type, &size))
		return size;
	for (int depth = 0; data_type__peel(&element, &bare) == DW_TAG_array_type &&
			    !dwarf_hasattr(&bare, DW_AT_byte_size);
	     depth++) {
		if (depth == MOST_ALIASES || !data_type__of(&bare, &element) ||
		    dwarf_child(&bare, &child))
			return 0;
		do
			count *= data_type__dimension(&child);
		while (!dwarf_siblingof(&child, &child));
	}
	return dwarf_aggregate_size(&bare, &size) ? 0 : count * size;
}

bool data_type__is_one_of(Dwarf_Die *type, const char *const *names)
{
	Dwarf_Die alias = *type;

	for (int i = 0; alias.addr && i < MOST_ALIASES; i++) {
		const char *name = dwarf_diename(&alias) ?: "";
		size_t length = strcspn(name, "<");

		for (const char *const *known = names; *known; known++)
			if (!strncmp(*known, name, length) && !(*known)[length])
				return true;
		if (!unalias(&alias))
			break;
	}
	return false;
}

enum language die__language(Dwarf_Die *die)
{
	Dwarf_Die unit;

	switch (dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return LANGUAGE_CPP;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return LANGUAGE_FORTRAN;
	default:
		return LANGUAGE_C;
	}
}

/* The units that dwz makes have no language, and "struct" does no harm in C++. */
static bool is_in_c(Dwarf_Die *die)
{
	return die__language(die) == LANGUAGE_C;
}

bool data_type__is_wrapper(Dwarf_Die *type)
{
	static const char *const wrappers[] = {
		"array",
		"atomic",
		"unique_ptr",
		"shared_ptr",
		"vector",
		"lock_guard",
		"unique_lock",
		"shared_lock",
		"scoped_lock",
		"UnsafeCell",
		"Cell",
		"ArcInner",
		"Arc",
		"NonNull",
		"MaybeUninit",
		"ManuallyDrop",
		"MaybeDangling",
		"Option",
		"Some",
		"OnceLock",
		"LazyLock",
		"Data",
		"CachePadded",
		"MutexGuard",
		"RwLockReadGuard",
		"RwLockWriteGuard",
		NULL,
	};
	Dwarf_Die bare;

	if (!type->addr || !data_type__peel(type, &bare))
		return false;

	/*
	 * All but Rust's variants, and its slices and Go's, have a '<', unlike a program's `struct
	 * array`.
	 */
	const char *name = dwarf_diename(&bare) ?: "";

	return !strcmp(name, "Some") || name[0] == '&' || !strncmp(name, "[]", 2) ||
	       (strchr(name, '<') && (name[0] == '_' || data_type__is_one_of(&bare, wrappers)));
}

bool data_type__add_name(Dwarf_Die *type, struct strbuf *text)
{
	Dwarf_Die named = *type;

	/* The tag is preferred to a typedef, so that a type has one name however it is reached. */
	if (!data_type__peel(type, &named) || !dwarf_diename(&named)) {
		named = *type;
		for (int i = 0; i < MOST_ALIASES && !dwarf_diename(&named) && unalias(&named);)
			i++;
	}
	if (!dwarf_diename(&named))
		return false;
	if (is_in_c(&named) && dwarf_tag(&named) == DW_TAG_structure_type)
		strbuf__puts(text, "struct ");
	if (is_in_c(&named) && dwarf_tag(&named) == DW_TAG_union_type)
		strbuf__puts(text, "union ");
	strbuf__puts(text, dwarf_diename(&named));
	return true;
}
