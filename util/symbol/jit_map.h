// SPDX-License-Identifier: GPL-2.0-only
/* Reads the map file in which a JIT compiler names its code. Each line is "START SIZE NAME". */
#pragma once

#include "symbol/elf/symbol_table.h"

/*
 * Fills and seals @table. Where entries overlap, the later one wins. Anyone can plant a file in
 * /tmp, so it must be a regular one that belongs to the user, to root or to @owner.
 */
MUST_CHECK struct error *jit_map__load(struct symbol_table *table, const char *path, u32 owner);
