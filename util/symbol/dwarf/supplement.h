// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *supplement* is the file to which dwz moves the DWARF that several binaries share. A binary
 * names it in DWARF 5's .debug_sup, with a checksum, or in GNU's older .gnu_debugaltlink, with a
 * build id.
 */
#pragma once

#include "base/strbuf.h"
#include "symbol/elf/file.h"

/* Opens the supplement of @file, below @root. It stays closed if @file names none. */
MUST_CHECK struct error *supplement__open(struct elf_file *supplement, const struct elf_file *file,
					  const char *root);

/*
 * Some versions of libdw, such as 0.188, look up a DW_FORM_ref_sup4 in the wrong file. This changes
 * libelf's copy of the sections to use GNU's form, which has the same values. So @file must not be
 * mapped or shared. @abbreviations become its .debug_abbrev, and must last while it is in use.
 */
void supplement__use_gnu_forms(const struct elf_file *file, struct strbuf *abbreviations);
