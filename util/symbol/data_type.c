// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/data_type.h"

#include <dwarf.h>
#include <string.h>

enum {
	MOST_ALIASES = 32
};

bool data_type__of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

bool data_type__is_pointer(Dwarf_Die *type)
{
	Dwarf_Die bare;
	int tag = dwarf_peel_type(type, &bare) ? 0 : dwarf_tag(&bare);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

u64 data_type__size(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

/* Takes off one typedef or qualifier. */
static bool unalias(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return (tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
		tag == DW_TAG_atomic_type) &&
	       data_type__of(type, type);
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

static bool is_in_c(Dwarf_Die *die)
{
	Dwarf_Die unit;
	int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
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

	if (!type->addr || dwarf_peel_type(type, &bare))
		return false;

	/* All but Rust's variants and slices have a '<', unlike a program's `struct array`. */
	const char *name = dwarf_diename(&bare) ?: "";

	return !strcmp(name, "Some") || name[0] == '&' ||
	       (strchr(name, '<') && (name[0] == '_' || data_type__is_one_of(&bare, wrappers)));
}

bool data_type__add_name(Dwarf_Die *type, struct strbuf *text)
{
	Dwarf_Die named = *type;

	/* The tag is preferred to a typedef, so that a type has one name however it is reached. */
	if (dwarf_peel_type(type, &named) || !dwarf_diename(&named)) {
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
