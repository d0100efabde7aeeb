// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds the DWARF sections of one file that describe its code. Those of location lists, macros and
 * lookup tables are never read. Once they are loaded, any thread may read them.
 */
#pragma once

#include "base/cursor.h"
#include "base/strbuf.h"
#include "symbol/elf/file.h"

enum dwarf_section {
	SECTION_ABBREV,
	SECTION_STR,
	SECTION_STR_OFFSETS,
	SECTION_LINE_STR,
	SECTION_LINE,
	SECTION_ADDR,
	SECTION_RANGES,
	SECTION_RNGLISTS,
	SECTION_INFO, /* the units, which are most of the DWARF, and are loaded apart */
	DWARF_SECTIONS,
};

/* All zeros has only empty sections. */
struct dwarf_sections {
	struct cursor of[DWARF_SECTIONS];
	VECTOR(u64) unit_offsets;
	const struct dwarf_sections
		*supplement; /* the file that dwz moved shared parts to, or NULL */
	struct strbuf contents[DWARF_SECTIONS];
};

/* Loads all but the units. @suffix ends the name of each section: it is "" or ".dwo". */
MUST_CHECK struct error *dwarf_sections__load(struct dwarf_sections *sections,
					      const struct elf_file *file, const char *suffix,
					      unsigned int threads);
MUST_CHECK struct error *dwarf_sections__load_units(struct dwarf_sections *sections,
						    const struct elf_file *file,
						    const char *suffix);
void dwarf_sections__exit(struct dwarf_sections *sections);

/* Fills `unit_offsets`, once SECTION_INFO is set. */
void dwarf_sections__find_units(struct dwarf_sections *sections);
