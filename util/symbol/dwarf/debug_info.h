// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks up compilation units, functions and source lines by address in a binary's DWARF.
 *
 * Opening reads only the address ranges of the units, and so needs no .debug_aranges. A unit's line
 * program is run, and its functions are indexed, when an address first falls in it.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/notes.h"
#include "symbol/dwarf/source_facts.h"
#include "symbol/dwarf/source_line.h"
#include "symbol/elf/file.h"

struct debug_info;

/*
 * @file was found below @root, and must outlive the result. If it is closed or has no DWARF, every
 * lookup finds nothing.
 */
struct debug_info *debug_info__new(const struct elf_file *file, const char *root,
				   struct notes *notes);
void debug_info__delete(struct debug_info *info);

/* NULL if there is none. */
Dwarf *debug_info__dwarf(struct debug_info *info);

struct source_line debug_info__line_at(struct debug_info *info, u64 address);

/*
 * Adds the path of every file that went into the unit around @address, headers included. Returns
 * false if there is no such unit, or if its files were added before.
 */
bool debug_info__add_files_at(struct debug_info *info, u64 address, struct interner *paths);

/* What the unit around @address says of the file @path, or NULL. It lasts as long as @info. */
const struct source_facts *debug_info__source_facts(struct debug_info *info, u64 address,
						    const char *path);

/* The line that an inlined function was called from. */
struct source_line debug_info__call_line(struct debug_info *info, Dwarf_Die *inlined);

struct source_line debug_info__declared_line(struct debug_info *info, Dwarf_Die *die);

/* Replaces a skeleton @unit with the one in its .dwo file. */
MUST_CHECK struct error *debug_info__complete_unit(struct debug_info *info, Dwarf_Die *unit);

/* The function whose own code, not inlined into another, contains @address. */
bool debug_info__function_at(struct debug_info *info, u64 address, Dwarf_Die *function);

/* An address in the code of @function, if it has any in its unit. It may be an abstract entry. */
bool debug_info__code_of(struct debug_info *info, Dwarf_Die *function, u64 *address);
