// SPDX-License-Identifier: GPL-2.0-only
/*
 * A binary's static variables, as DWARF describes them.
 *
 * DWARF has no index of data by address. Units are read in turn, without their types, only until
 * the variable is found, and only for an address that a symbol vouches for.
 */
#pragma once

#include "base/map.h"
#include "symbol/binary.h"
#include "symbol/dwarf/data_path.h"

DEFINE_MAP(variables_by_address, u64, Dwarf_Die);

/* All zeros but for the binary is a fresh one. */
struct statics {
	struct binary *binary;
	struct variables_by_address variables;
	Dwarf_CU *last_read;
	bool is_complete;
	struct error *unread; /* why the first unit that could not be read was not */
};

void statics__exit(struct statics *statics);

/* The variable that holds the link address @address. Its name is not qualified. */
bool statics__place(struct statics *statics, u64 address, struct data_place *place);
