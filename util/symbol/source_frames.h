// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds in DWARF the calls that the source has but the machine's stack lacks. Inlined functions
 * share their caller's frame. Functions that ended in a tail call have lost their frame.
 */
#pragma once

#include "symbol/binary.h"

struct source_frame {
	const char *function; /* qualified, without parameters; NULL if unknown */
	struct source_line source;
	struct code_scope scope; /* there is none without DWARF */
	u64 address;
};

/* Texts last as long as the binary. */
typedef VECTOR(struct source_frame) frame_list;

/* Appends the frames of the instruction at @address, innermost first. There is at least one. */
void frames__at(struct binary *binary, u64 address, frame_list *frames);

/* Appends only the scopes that are inlined there, without names or lines, which is much faster. */
void frames__inlined_at(struct binary *binary, u64 address, frame_list *frames);

/* The function of @scope, with its parameters, so that overloads differ. */
const char *code_scope__signature(struct code_scope scope, struct binary *binary);

/*
 * Appends, innermost first, the frames that are missing where the call before @return_address did
 * not lead straight to the function called @callee.
 */
void frames__of_tail_calls(struct binary *binary, u64 return_address, const char *callee,
			   frame_list *frames);
