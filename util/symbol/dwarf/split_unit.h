// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the rest of a unit that was built with -gsplit-dwarf. The binary has only its skeleton. The
 * *split unit* is in a .dwo file, or in the .dwp package beside the binary.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/error.h"
#include "symbol/dwarf/unit.h"

/* Any thread may use a package. All zeros is an empty one. */
struct split_package {
	struct dwarf_sections sections;
	struct strbuf table; /* .debug_cu_index */
};

/* Leaves the package empty if @file has none. */
MUST_CHECK struct error *split_package__load(struct split_package *package,
					     const struct elf_file *file, unsigned int threads);
void split_package__exit(struct split_package *package);

struct split_unit {
	struct dwarf_unit *unit;
	struct dwarf_sections sections;
	struct unit_cache cache;
};

/* Opens the split unit of @skeleton, which is in @file. @split is all zeros before. */
MUST_CHECK struct error *split_unit__load(struct split_unit *split, const struct elf_file *file,
					  const struct split_package *package,
					  const struct dwarf_unit *skeleton);
void split_unit__exit(struct split_unit *split);

/* The same for libdw: replaces @unit, if it is a skeleton, with its split unit. */
MUST_CHECK struct error *split_unit__open(const struct elf_file *file, Dwarf_Die *unit);
