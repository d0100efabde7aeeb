// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads .gopclntab, the table by which Go's runtime names its own functions and lines. It stays in
 * a program that was linked with -s -w. These are the layouts of Go 1.16 and later.
 */
#pragma once

#include "base/cursor.h"
#include "symbol/elf/file.h"
#include "symbol/elf/symbol_table.h"

struct go_section {
	struct cursor bytes;
	u64 address;
	const struct elf_file *file;
};

/* Returns false if @file has no such section. Its bytes last while the file is open. */
bool go_section__find(struct go_section *section, const struct elf_file *file);

/* Returns false if the table can't be read. */
bool go_table__add_symbols(const struct go_section *section, struct symbol_table *symbols);

/* Opens as *@fd an image (code_image.h) whose DWARF has the table's lines. */
MUST_CHECK struct error *go_table__write_lines(const struct go_section *section, int *fd);
