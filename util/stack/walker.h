// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the stack of a sample, however it was recorded. The kernel's frames come from the sample's
 * call chain. The user's frames come from the call chain too, from the processor's record of
 * calls (LBR), or are unwound from a copy of the stack (unwinder.h). A call chain ends before its
 * first word that is not code, because the function there kept no frame pointer.
 *
 * Each worker of a scan has its own walker. Walking works on integers only, and looks up no names.
 */
#pragma once

#include "stack/table.h"

enum {
	DEEPEST_STACK = 8192 /* a record has no room for more */
};

enum stack_part {
	STACK_WHOLE,
	STACK_KERNEL_PART,
	STACK_USER_PART,
};

struct stack_walker;

/* @resolver is the same thread's. It and @table outlive the walker. */
struct stack_walker *stack_walker__new(struct resolver *resolver, struct stack_table *table);

/* Tells the table how the whole stacks have ended. Walkers are deleted by one thread at a time. */
void stack_walker__delete(struct stack_walker *walker);

/*
 * Returns at most @most frames of @part, which last until the next walk. A sample without a stack
 * has one frame, its ip, unless that lies outside @part.
 */
struct walked_stack stack_walker__walk(struct stack_walker *walker, const struct task *task,
				       const struct sample *sample, enum stack_part part,
				       size_t most);

/* Returns the table's copy of a stack, or NULL if it has no frames. */
const struct stack *stack_walker__keep(struct stack_walker *walker, struct walked_stack walked);
