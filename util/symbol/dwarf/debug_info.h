// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks up functions, inlined calls and source lines by address in a binary's DWARF.
 *
 * The answers come from an index, which is made when the DWARF is opened, or is found in the cache.
 * A unit's part of it is read when an address first falls in that unit. Types and variables are not
 * in the index. For those, libdw reads the DWARF itself, when it is first asked.
 */
#pragma once

#include "base/notes.h"
#include "base/progress.h"
#include "symbol/dwarf/code_unit.h"
#include "symbol/dwarf/entries.h"

struct debug_info;

/* All zeros reads on the calling thread, tells nobody, and leaves nothing behind. */
struct debug_options {
	struct notes *notes; /* hears of DWARF that can't be read */
	struct progress *progress;
	unsigned int threads;
	bool uses_cache;
};

/*
 * @file was found below @root, and must outlive the result. If it is closed or has no DWARF, every
 * lookup finds nothing.
 */
struct debug_info *debug_info__new(const struct elf_file *file, const char *root,
				   const struct debug_options *options);
void debug_info__delete(struct debug_info *info);

/* Reads the units around @addresses on all threads, which is faster than as they are needed. */
void debug_info__prefetch(struct debug_info *info, const u64 *addresses, size_t count);

struct source_line debug_info__line_at(struct debug_info *info, u64 address);

/*
 * Adds the path of every file that went into the unit around @address, headers included. Returns
 * false if there is no such unit, or if its files were added before.
 */
bool debug_info__add_files_at(struct debug_info *info, u64 address, struct interner *paths);

/* What the unit around @address says of the file @path, or NULL. It lasts as long as @info. */
const struct source_facts *debug_info__source_facts(struct debug_info *info, u64 address,
						    const char *path);

/* The function whose own code, not inlined into another, contains @address. */
struct code_scope debug_info__function_at(struct debug_info *info, u64 address);

enum inlining {
	INLINING_UNKNOWN, /* there is no DWARF */
	NEVER_INLINED,
	INLINED,
};

/* Whether any function has inlined one called @name, unqualified. It reads the whole index. */
enum inlining debug_info__inlining_of(struct debug_info *info, const char *name);

/*
 * The debugging entry of @scope, for its types and variables. Its `addr` is NULL if there is none.
 */
Dwarf_Die code_scope__entry(struct code_scope scope);

/* The binary's types and variables; NULL if it has none. */
struct dwarf_entries *debug_info__entries(struct debug_info *info);
