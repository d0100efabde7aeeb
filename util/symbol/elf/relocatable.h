// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel module is an object file, whose sections have no addresses yet. These functions link
 * libelf's copy of it in memory, so that it can be read like any other binary.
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
