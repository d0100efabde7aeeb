// SPDX-License-Identifier: GPL-2.0-only
/*
 * Source lines from DWARF. Opening reads only the address ranges of the compilation units, and so
 * needs no .debug_aranges; a unit's line program is run when an address first falls in it.
 */
#pragma once

#include <libelf.h>

#include "symbol/dso.h"

struct line_table;

/* @elf outlives the table. One without DWARF gives a table that knows no lines. */
struct line_table *line_table__new(Elf *elf);
void line_table__delete(struct line_table *table);

struct source_line line_table__at(struct line_table *table, u64 address);
