// SPDX-License-Identifier: GPL-2.0-only
/*
 * Source lines from DWARF. Opening reads only the address ranges of the compilation units, and so
 * needs no .debug_aranges; a unit's line program is run when an address first falls in it.
 */
#pragma once

#include "symbol/dso.h"
#include "symbol/elf_file.h"

struct line_table;

/* @file, found below @root, outlives the table. If it is closed or has no DWARF, no line is known.
 */
struct line_table *line_table__new(const struct elf_file *file, const char *root);
void line_table__delete(struct line_table *table);

struct source_line line_table__at(struct line_table *table, u64 address);
