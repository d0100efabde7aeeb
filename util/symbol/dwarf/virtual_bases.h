// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds where the virtual bases of a C++ class lie. DWARF gives only a way to ask the running
 * program's virtual table, so this lays them out again, by the rules of the Itanium C++ ABI.
 */
#pragma once

#include "symbol/dwarf/data_type.h"

struct virtual_base {
	Dwarf_Die type;
	u64 offset, size; /* without its own virtual bases */
};

/*
 * Finds the virtual base that holds the byte at @offset of a complete object of @type. Returns
 * false if there is none, or if the layout does not come to the size that DWARF gives the class.
 */
bool virtual_base__find(Dwarf_Die *type, u64 offset, struct virtual_base *found);
