// SPDX-License-Identifier: GPL-2.0-only
/*
 * Expands a stack into the calls that the source has. The machine's stack lacks two kinds: inlined
 * functions, which share their caller's frame, and functions that ended in a tail call, whose frame
 * is gone. The first come from DWARF, and the second from following the machine code.
 *
 * An expander loads binaries and caches what it finds, so it serves one thread at a time. Reports
 * use the one in their namer: see names/namer.h.
 */
#pragma once

#include "stack/table.h"
#include "symbol/file_names.h"
#include "symbol/source_frames.h"

/* One function of an expanded stack. Its texts last as long as the expander. */
struct stack_frame {
	const char *function; /* qualified, without parameters; NULL if unknown */
	struct source_line source;
	struct code_scope
		scope; /* without DWARF there is none, and `source` may be of inlined code */
	struct dso *dso;
	u64 address;	   /* in the dso */
	u32 depth;	   /* of the machine's frame that it comes from */
	bool is_call;	   /* `address` is the last byte of a call, one before its return address */
	bool is_tail_call; /* it has left the machine's stack */
};

/* Innermost first. */
typedef VECTOR(struct stack_frame) source_stack;

struct stack_expander;

/* It adds the source file of every frame to @files, which outlives it. */
struct stack_expander *stack_expander__new(const struct machine *machine, struct file_names *files);
void stack_expander__delete(struct stack_expander *expander);

/* Appends the functions inlined at @address, and then the one that holds them. */
void stack_expander__add_instruction(struct stack_expander *expander, struct dso *dso, u64 address,
				     source_stack *frames);

/*
 * Appends the functions of @stack, from the machine's frame at depth @first outwards. A tail call
 * has the depth of the call that led to it.
 */
void stack_expander__add_stack(struct stack_expander *expander, const struct stack *stack,
			       u32 first, source_stack *frames);
