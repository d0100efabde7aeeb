// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens split DWARF. With -gsplit-dwarf, a binary keeps only the lines and a *skeleton* of each
 * compilation unit, and a .dwo file has the rest.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbol/elf/file.h"

/* If @unit, one of @file's, is a skeleton, replaces it with the unit that it stands for. */
MUST_CHECK struct error *split_unit__open(const struct elf_file *file, Dwarf_Die *unit);
