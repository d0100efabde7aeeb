// SPDX-License-Identifier: GPL-2.0-only
/*
 * Packs a recording's stacks into the form that the debugger keeps inside a process: one word for
 * each frame. A word has the address in a binary, above that the binary's id, and at the top
 * whether a probe stood there.
 */
#pragma once

#include "leaks/calls.h"
#include "refcnt/culprits.h"

struct stack_in_role {
	const struct stack *stack;
	u64 role;
};

DEFINE_MAP(id_by_stack, struct stack_in_role, u32);

/* All zeros but for the first two members is empty. */
struct packed_stacks {
	struct machine *machine;
	struct interner *interned; /* gets the packed stacks */
	struct id_by_stack ids;
	size_t object_size; /* of the struct that a get or a put takes; 0 if that is unknown */
};

void packed_stacks__exit(struct packed_stacks *stacks);

/* Returns the id, among the interned ones, of a call's @stack. That may be NULL. */
u32 packed_stacks__id(struct packed_stacks *stacks, const struct stack *stack,
		      enum reference_role role);

/* Unpacks one word. @machine is that of the recording. */
struct located_code packed_stacks__locate(void *machine, u64 word);
