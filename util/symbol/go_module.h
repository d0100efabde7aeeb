// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds where a Go program's own code starts, from the runtime's description of the program
 * (`moduledata`). The addresses in .gopclntab count from there. Since Go 1.26 that table no longer
 * has the address itself, and with cgo it is not the start of .text, because C code comes first.
 */
#pragma once

#include "symbol/elf/file.h"

/* @table and @names are the addresses of .gopclntab and of its names. Returns 0 if not found. */
u64 go_module__text_start(const struct elf_file *file, u64 table, u64 names);
