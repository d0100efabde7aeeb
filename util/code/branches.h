// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out where calls and jumps lead, from the machine code alone. A call into a shared library
 * goes through a PLT stub or a GOT slot, and is then described by the name of the imported
 * function.
 */
#pragma once

#include "symbol/binary.h"

/* A branch that has neither a target nor an import goes through a register or a variable. */
struct branch {
	u64 address;
	u64 target;	    /* in the same binary */
	const char *import; /* the raw name of a PLT or GOT entry; lasts as long as the binary */
};

typedef VECTOR(struct branch) branch_list;

/* Decodes the call before @return_address. Returns false unless it leads to a named function. */
bool branches__call_before(struct binary *binary, u64 return_address, struct branch *call);

/* Appends the jumps that may leave @function. */
void branches__leaving(struct binary *binary, const struct symbol *function, branch_list *jumps);

/* Appends the calls that @function makes, and the jumps that may leave it. */
void branches__to_callees(struct binary *binary, const struct symbol *function, branch_list *calls);

/* Appends each import whose address @function loads, as x86 code does to call it by a register. */
void branches__prepared(struct binary *binary, const struct symbol *function, branch_list *loads);
