// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names a block of the heap from the stack of its allocation: the program's own line that asked for
 * it, and the variable that gets it there. That variable's type tells what the block holds,
 * whether it is a pointer, a std::vector, a std::shared_ptr, or Rust's Vec, Box or Arc.
 */
#pragma once

#include "names/namer.h"

struct allocation_name {
	struct stack_frame frame; /* its `dso` is NULL if the block has no stack */
	const char *variable;	  /* or NULL */
	Dwarf_Die element;	  /* of which the block holds one or more; its `addr` may be NULL */
	u64 header_size;	  /* before the first of those */
};

/* @stack may be NULL. */
struct allocation_name namer__allocation(struct namer *namer, const struct stack *stack, u64 size);
