// SPDX-License-Identifier: GPL-2.0-only
/* Fills a symbol table from an ELF file. Names are copied, so the file may then be closed. */
#pragma once

#include "base/map.h"
#include "symbol/elf_file.h"
#include "symbol/symbol_table.h"

/* Adds the symbols of the section of @type, SHT_SYMTAB or SHT_DYNSYM; false if there is none. */
bool elf_symbols__add(struct symbol_table *table, const struct elf_file *file, u32 type);

/* Adds "NAME@plt" for each stub through which the file calls another. */
void elf_symbols__add_plt(struct symbol_table *table, const struct elf_file *file);

/* What the loader puts in a slot: a symbol's address, or one in the same file. */
struct got_slot {
	const char *name; /* lasts while the file is open; NULL if there is a target */
	u64 target;
};

/* By the slot's address. */
DEFINE_MAP(got_slots, u64, struct got_slot);

void got_slots__load(struct got_slots *slots, const struct elf_file *file);
