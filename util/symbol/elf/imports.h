// SPDX-License-Identifier: GPL-2.0-only
/* Reads the GOT slots and PLT stubs through which an ELF file calls functions in other files. */
#pragma once

#include "base/map.h"
#include "symbol/elf/symbols.h"

/* Adds "NAME@plt" for each stub through which the file calls another. */
void imports__add_stubs(struct symbol_table *table, const struct elf_file *file);

/* What the loader puts in a slot: a symbol's address, or one in the same file. */
struct got_slot {
	const char *name; /* lasts while the file is open; NULL if there is a target */
	u64 target;
};

/* By the slot's address. */
DEFINE_MAP(got_slots, u64, struct got_slot);

void got_slots__load(struct got_slots *slots, const struct elf_file *file);
