// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses which of this machine's registers to sample. A mask has one bit for each register, by
 * perf's numbering.
 */
#pragma once

#include "arch/architecture.h"
#include "base/error.h"

/* Returns perf's number of the stack pointer. */
static inline u8 registers__stack_pointer(void)
{
	return architecture__host()->perf_numbers[architecture__host()->stack_pointer];
}

/* Returns the mask of every register that the kernel can sample. */
u64 registers__all(void);

/*
 * Returns the mask of the stack pointer and the program counter. A sample has them in that order.
 */
u64 registers__sp_and_pc(void);

/* The same, with the frame pointer before them. */
u64 registers__for_unwinding(void);

/* Reads a list such as "ax,bx,sp", in any letter case. The error lists the names. */
MUST_CHECK struct error *registers__parse(const char *list, u64 *mask);
