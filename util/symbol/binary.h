// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads an executable or a shared library, with its separate debug file if it has one.
 *
 * Loading reads the segments and the symbols, and then closes the files, because a recording may
 * name more binaries than a process may keep open. A binary is opened again, and stays open, once
 * its code or its source lines are needed. If the file has been rebuilt by then, the copy in the
 * build-id cache is read.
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
	bool is_go;	       /* it was built by Go's toolchain, and so has Go's runtime */
	bool has_functions;    /* of its own, with names; stubs do not count */
	struct interner names; /* of frames */
	struct error *mini_debug_problem;
	struct debug_options debug_options;
};

/* Loads @path below @root. Both must outlive the binary. Fails if its build id is not @wanted. */
MUST_CHECK struct error *binary__load(struct binary *binary, const char *root, const char *path,
				      const struct build_id *wanted);

/* The same, for one that is only to read code from. It has no symbols. */
MUST_CHECK struct error *binary__load_code(struct binary *binary, const char *root,
					   const char *path, const struct build_id *wanted);
void binary__exit(struct binary *binary);

/* Returns the binary's DWARF, which is opened on first use. It is never NULL, but may be empty. */
struct debug_info *binary__debug_info(struct binary *binary);

/* These two are read on first use. */
const struct got_slots *binary__slots(struct binary *binary);
const function_starts *binary__function_starts(struct binary *binary);

/* What the loader puts at @address; NULL if nothing. */
const struct got_slot *binary__slot(struct binary *binary, u64 address);

/* Finds the bounds of the function around @address, even if it has no symbol. */
bool binary__function_around(struct binary *binary, u64 address, struct symbol *function);

/* Reads the code of @symbol, replacing what @code held. */
MUST_CHECK struct error *binary__read_code(struct binary *binary, const struct symbol *symbol,
					   struct machine_code *code);
