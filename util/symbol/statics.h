// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the static variable at an address, and its type, in a binary's DWARF.
 *
 * DWARF has no index of data by address. So compilation units are read in turn, without their
 * types, until the variable is found. The search is made only for an address that has a symbol.
 */
#pragma once

#include "base/map.h"
#include "symbol/binary.h"
#include "symbol/dwarf/data_path.h"

DEFINE_MAP(variables_by_address, u64, Dwarf_Die);

/* To initialize it, set `binary` and zero the rest. */
struct statics {
	struct binary *binary;
	struct variables_by_address variables;
	Dwarf_CU *last_read;
	bool is_complete;
	struct error *unread; /* the error of the first unit that could not be read */
};

void statics__exit(struct statics *statics);

/* The variable that holds the link address @address. Its name is not qualified. */
bool statics__place(struct statics *statics, u64 address, struct data_place *place);
