// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens a binary's DWARF with libdw, for the debugging entries of types and variables.
 *
 * libdw needs every section whole in memory. Compressed ones are expanded for it, on several
 * threads, because libelf takes more than twice as long, and on one.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/strbuf.h"
#include "symbol/elf/file.h"

/* libdw's view of one file. */
struct libdw_file {
	Dwarf *dwarf;
	Elf *elf; /* has changed sections in place of the file's; NULL if there are none */
	VECTOR(struct strbuf) expanded;
	struct strbuf abbreviations; /* see supplement__use_gnu_forms() */
};

/* All zeros has no entries. */
struct dwarf_entries {
	const struct elf_file *file;
	struct libdw_file own, shared;
};

/* @supplement is closed if there is none. Both files must outlive the result. */
MUST_CHECK struct error *dwarf_entries__open(struct dwarf_entries *entries,
					     const struct elf_file *file,
					     const struct elf_file *supplement,
					     unsigned int threads);
void dwarf_entries__close(struct dwarf_entries *entries);

/*
 * The entry at @offset in the unit that starts at @unit, or in its split unit. Its `addr` is NULL
 * if it can't be read.
 */
Dwarf_Die dwarf_entries__find(const struct dwarf_entries *entries, u64 unit, u64 offset);
