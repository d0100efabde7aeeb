// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a function's return address without unwind tables, which musl and hand-written code often
 * lack. It follows the code from an instruction to the nearest return, and adds up what happens to
 * the stack pointer on the way. It needs no symbol, and not even the start of the function.
 */
#pragma once

#include "symbol/binary.h"

/* A position in the frame: the value of a register at the instruction, plus an offset. */
struct frame_position {
	bool is_known;
	u8 base;
	u64 offset;
};

struct frame_layout {
	struct frame_position caller_stack;	   /* the stack pointer after the return */
	struct frame_position return_address;	   /* if unknown, it is in the link register */
	struct frame_position saved_frame_pointer; /* if unknown, that register keeps its value */
};

/* Returns false if no return is found near @address, or the stack pointer can't be followed. */
bool epilogue__find_layout(struct binary *binary, u64 address, struct frame_layout *layout);
