// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample's whole stack, however it was recorded: the kernel's part from its call chain, and the
 * user's from its call chain, its copy of the stack, or a deferred call chain that came later.
 * A call chain ends before its first word that is not code, since that was no frame pointer.
 * Each of a scan's workers has its own walker, which touches integers only.
 */
#pragma once

#include "session/resolver.h"
#include "session/session.h"

enum {
	DEEPEST_SAMPLE_STACK = 8192 /* a record has no room for more */
};

struct sample_stack {
	const struct location *frames; /* innermost first; they last until the next walk */
	size_t count;
	size_t kernel_count; /* frames[kernel_count], like frames[0], is no return address */
	bool is_unwound;     /* the user's frames are from a copy of the stack */
};

struct stack_walker;

/* @resolver is the same worker's, and outlives the walker. */
struct stack_walker *stack_walker__new(struct resolver *resolver);
void stack_walker__delete(struct stack_walker *walker);

/* At most @most frames. A sample without a stack has one, its ip. */
struct sample_stack stack_walker__walk(struct stack_walker *walker, const struct task *task,
				       const struct sample *sample, size_t most);

/* How all the stacks so far have ended. A limit below the usual one is taken for intended. */
const struct stack_ends *stack_walker__ends(const struct stack_walker *walker);
