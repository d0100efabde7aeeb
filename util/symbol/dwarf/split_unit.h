// SPDX-License-Identifier: GPL-2.0-only
/* With -gsplit-dwarf, a binary keeps a unit's lines, and a .dwo file has the rest. */
#pragma once

#include <elfutils/libdw.h>

#include "symbol/elf/file.h"

/* If @unit, one of @file's, is a skeleton, replaces it with the unit that it stands for. */
MUST_CHECK struct error *split_unit__open(const struct elf_file *file, Dwarf_Die *unit);
