// SPDX-License-Identifier: GPL-2.0-only
/* Reads the properties of DWARF types that are needed to name data, such as sizes and names. */
#pragma once

#include <elfutils/libdw.h>

#include "base/strbuf.h"

/* The attribute @name of @die itself, if that is a number. */
bool die__number(Dwarf_Die *die, unsigned int name, Dwarf_Word *number);

/* The DW_AT_type of a variable, member, function or type; false for void. */
bool data_type__of(Dwarf_Die *die, Dwarf_Die *type);

/* Takes off all typedefs and qualifiers, and returns the tag of what is left; 0 for void. */
int data_type__peel(Dwarf_Die *type, Dwarf_Die *bare);

/* A reference counts as a pointer. */
bool data_type__is_pointer(Dwarf_Die *type);

/*
 * Whether it is an array that starts with a pointer to its elements, as Fortran's allocatable is.
 */
bool data_type__is_descriptor(Dwarf_Die *type);

/* 0 if it is not known. That of a descriptor is its pointer's. */
u64 data_type__size(Dwarf_Die *type);

/* The length of one dimension of an array; 0 if it is not known. */
u64 data_type__dimension(Dwarf_Die *subrange);

/* Whether it, or what it is an alias of, has one of @names before any "<". NULL ends them. */
bool data_type__is_one_of(Dwarf_Die *type, const char *const *names);

/* Whether it is a library's container for another type, whose members mean nothing to its user. */
bool data_type__is_wrapper(Dwarf_Die *type);

enum language {
	LANGUAGE_C, /* or unknown */
	LANGUAGE_CPP,
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_FORTRAN,
	LANGUAGES,
};

/* The language of the unit that @die is in. */
enum language die__language(Dwarf_Die *die);

/* Appends "struct journal" in C, and "Journal" elsewhere. False if the type has no name. */
bool data_type__add_name(Dwarf_Die *type, struct strbuf *text);
