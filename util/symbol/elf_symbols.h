// SPDX-License-Identifier: GPL-2.0-only
/* Fills a symbol table from an ELF file. Names are copied, so the file may then be closed. */
#pragma once

#include "symbol/elf_file.h"
#include "symbol/symbol_table.h"

/* Adds the symbols of the section of @type, SHT_SYMTAB or SHT_DYNSYM; false if there is none. */
bool elf_symbols__add(struct symbol_table *table, const struct elf_file *file, u32 type);

/* Adds "NAME@plt" for each stub through which the file calls another. */
void elf_symbols__add_plt(struct symbol_table *table, const struct elf_file *file);
