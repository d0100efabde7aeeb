// SPDX-License-Identifier: GPL-2.0-only
/* Where functions start, by the index of .eh_frame, which even a stripped binary keeps. */
#pragma once

#include "symbol/binary.h"

typedef VECTOR(u64) function_starts;

/* Finds none if the binary has no such index. */
void function_starts__load(function_starts *starts, const struct binary *binary);

/* Gives @function the range from the start at or before @address to the next, or to the end. */
bool function_starts__find(const function_starts *starts, u64 address, struct symbol *function);
