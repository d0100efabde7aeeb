// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the index of a compilation unit, in one pass over its entries.
 *
 * libdw is not used for this. It needs every section whole in memory, keeps what it has parsed of
 * each unit, and takes ten times as long to walk one.
 */
#pragma once

#include "symbol/dwarf/line_table.h"
#include "symbol/dwarf/unit_index.h"

DEFINE_MAP(files_by_unit, const struct dwarf_unit *, line_files);

/* What one thread keeps from one unit to the next. All zeros is a new one. */
struct unit_indexer {
	struct unit_cache others; /* the units that were referred to */
	struct files_by_unit their_files;
	struct unit_index index; /* the last one made */
};

void unit_indexer__exit(struct unit_indexer *indexer);

/*
 * Replaces the index with that of @unit, which is at @offset. Its entries are those of @whole,
 * which is either @unit or its split unit. With a @problem, it gets its files alone.
 */
void unit_indexer__run(struct unit_indexer *indexer, u64 offset, const struct dwarf_unit *unit,
		       const struct dwarf_unit *whole, const struct error *problem);
