// SPDX-License-Identifier: GPL-2.0-only
/*
 * An executable or a shared library, with its separate debug file if it has one.
 *
 * Loading takes the segments and the symbols, and closes the files again: a recording may name more
 * binaries than a process may hold open. Only those that are asked for code or lines stay open.
 * A browser may run for hours, so if the file is rebuilt meanwhile, the cache's copy is read.
 */
#pragma once

#include "symbol/dwarf/debug_info.h"
#include "symbol/elf/function_starts.h"
#include "symbol/elf/imports.h"
#include "symbol/elf/segments.h"
#include "symbol/machine_code.h"

/* All zeros is a binary that could not be loaded, and knows nothing. */
struct binary {
	const char *root, *path;
	struct build_id build_id;
	u16 machine; /* EM_X86_64 and so on */
	segment_list segments;
	struct symbol_table symbols;
	struct stat status; /* of the file, when it was loaded */
	struct elf_file file, debug;
	struct elf_file replacement; /* of `file`, if that was overwritten while it was open */
	struct debug_info *info;
	struct got_slots slots;
	function_starts starts;
	bool has_slots, has_starts;
	bool has_functions;    /* of its own, with names; stubs do not count */
	struct interner names; /* of frames */
	struct error *mini_debug_problem;
	struct notes *notes; /* hears of DWARF that can't be read; may be NULL */
};

/* Loads @path below @root, both of which outlive the binary, unless its build id is not @wanted. */
MUST_CHECK struct error *binary__load(struct binary *binary, const char *root, const char *path,
				      const struct build_id *wanted);
void binary__exit(struct binary *binary);

/* Opens it on first use. It is never NULL, but may know nothing. */
struct debug_info *binary__debug_info(struct binary *binary);

/* What the loader puts at @address; NULL if nothing. */
const struct got_slot *binary__slot(struct binary *binary, u64 address);

/* Finds the bounds of the function around @address, even if it has no symbol. */
bool binary__function_around(struct binary *binary, u64 address, struct symbol *function);

/* Reads the code of @symbol, replacing what @code held. */
MUST_CHECK struct error *binary__read_code(struct binary *binary, const struct symbol *symbol,
					   struct machine_code *code);
