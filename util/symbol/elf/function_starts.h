// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the bounds of functions that have no symbol. The section .eh_frame_hdr lists the start of
 * every function that has unwind information, and even a stripped binary keeps it.
 */
#pragma once

#include "symbol/elf/file.h"
#include "symbol/elf/symbol_table.h"

/* Addresses, in ascending order. */
typedef VECTOR(u64) function_starts;

/* Finds none if @file is closed, or has no such section. */
void function_starts__load(function_starts *starts, const struct elf_file *file);

/* Gives @function the range from the start at or before @address to the next start. */
bool function_starts__find(const function_starts *starts, u64 address, struct symbol *function);
