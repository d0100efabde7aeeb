// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts of an ELF file that are loaded into memory. A recording gives a position in a file,
 * while symbols and DWARF use the addresses that the linker chose. Segments convert one to the
 * other.
 */
#pragma once

#include "base/vector.h"
#include "symbol/elf/file.h"

struct elf_segment {
	u64 offset, address, size;
	u64 memory_size; /* with .bss */
	bool is_code;
};

typedef VECTOR(struct elf_segment) segment_list;

/* Appends the segments of @file. For a kernel module, which has none, it appends the sections. */
void segment_list__load(segment_list *segments, const struct elf_file *file);

/* Returns the address of the byte at @offset. An offset that lies in no segment stays as it is. */
u64 segment_list__address(const segment_list *segments, u64 offset);

/* The reverse: returns the offset of the byte at @address. */
u64 segment_list__offset(const segment_list *segments, u64 address);
