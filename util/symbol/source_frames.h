// SPDX-License-Identifier: GPL-2.0-only
/*
 * The calls that the source has and the machine's stack has not: inlined functions, which share
 * their caller's frame, and functions that left by a tail call, whose frame is gone.
 */
#pragma once

#include "symbol/binary.h"

struct source_frame {
	const char *function; /* qualified, without parameters; NULL if unknown */
	struct source_line source;
	Dwarf_Die die; /* of the function; its `addr` is NULL without DWARF */
	u64 address;
};

/* Texts last as long as the binary. */
typedef VECTOR(struct source_frame) frame_list;

/* Appends the frames of the instruction at @address, innermost first. There is at least one. */
void frames__at(struct binary *binary, u64 address, frame_list *frames);

/* The function of a frame that has a DIE, with its parameters, so that overloads differ. */
const char *source_frame__signature(struct source_frame *frame, struct binary *binary);

/*
 * Appends, innermost first, the frames that are missing where the call before @return_address did
 * not lead straight to the function called @callee.
 */
void frames__of_tail_calls(struct binary *binary, u64 return_address, const char *callee,
			   frame_list *frames);
