// SPDX-License-Identifier: GPL-2.0-only
/* Fills a symbol table from an ELF file. Names are copied, so the file may then be closed. */
#pragma once

#include "symbol/elf/file.h"
#include "symbol/elf/symbol_table.h"

/* Adds the symbols of the section of @type, SHT_SYMTAB or SHT_DYNSYM; false if there is none. */
bool elf_symbols__add(struct symbol_table *table, const struct elf_file *file, u32 type);

/* One of a file's symbol sections, with its strings. */
struct symbol_section {
	Elf *elf;
	Elf_Data *data;
	size_t strings;
};

/* False if the file has no section of that @type. */
bool symbol_section__open(struct symbol_section *section, const struct elf_file *file, u32 type);

/* Returns the symbol's name, which may be empty; NULL past the last symbol. */
const char *symbol_section__get(const struct symbol_section *section, size_t index,
				GElf_Sym *symbol);
