// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source lines of one unit, by address.
 *
 * libdw merges all the sequences of a line program. The code that a linker discarded keeps its
 * sequence, from address 0 on, and in a PIE that overlaps code that runs. So the program is run
 * here, where such a sequence can be left out.
 */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

struct line_range {
	u64 start, end;
	u32 file; /* as dwarf_filesrc() counts */
	u32 line;
};

typedef VECTOR(struct line_range) line_table;

/* Runs the program that @bytes start with. Of a damaged one, it keeps the whole sequences. */
void line_table__load(line_table *table, struct cursor bytes);

/* NULL if no line has code there. */
const struct line_range *line_table__at(const line_table *table, u64 address);
