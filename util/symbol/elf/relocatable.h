// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a kernel module readable like any other binary. A module is an object file, whose sections
 * have no addresses yet. These functions give them addresses and apply the relocations of its
 * DWARF, in libelf's copy in memory.
 *
 * libdwfl can relocate DWARF too, but only for a module of a Dwfl, which then owns the Elf and
 * Dwarf handles. It has no function that relocates a handle which the caller keeps, as struct
 * elf_file does for the symbols, the segments and the code.
 */
#pragma once

#include "symbol/elf/file.h"

/* Where its code starts. In DWARF, address 0 marks code that was discarded. */
enum {
	RELOCATABLE_BASE = 0x10000
};

/* Places the code as the kernel does, and all else after it. */
void relocatable__lay_out(const struct elf_file *file);

/* Fills in the addresses and offsets of its DWARF, on x86-64 and little-endian arm64. */
void relocatable__link_dwarf(const struct elf_file *file);
