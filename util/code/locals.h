// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads from DWARF where a function keeps its variables and parameters, including those of the
 * functions that are inlined into it.
 */
#pragma once

#include "arch/effect.h"
#include "symbol/dwarf/data_path.h"

/* The canonical frame address: the stack pointer before the call. */
enum {
	REGISTER_FRAME = REGISTER_OTHER + 1
};

/* Over a stretch of code, base + displacement is a variable's address, or one word of its value. */
struct local {
	u64 start, end;
	struct data_place place; /* its type, and which word that is */
	u64 displacement;
	u8 base;
	bool is_in_memory;
};

typedef VECTOR(struct local) local_list;

/* Appends the variables of @function whose location is a base plus a displacement. */
void locals__read(Dwarf_Die *function, local_list *locals);
