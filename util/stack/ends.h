// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts why stacks ended where they did. A stack that lacks its outer frames makes callers look
 * cheaper than they are, so reports count such stacks, and name the remedy.
 */
#pragma once

#include "base/notes.h"

/* The kernel's default limit on the frames of a call chain, and that of `report`. */
enum {
	USUAL_MAX_STACK = 127
};

enum stack_end {
	STACK_AT_ROOT,
	STACK_AT_END_OF_COPY,
	STACK_BEYOND_ANY_COPY,
	STACK_IN_GENERATED_CODE,
	STACK_WITHOUT_UNWIND_TABLE,
	STACK_WITHOUT_FRAME_POINTER,
	STACK_AT_KERNEL_LIMIT,
	STACK_AT_REPORT_LIMIT,
	STACK_END_COUNT,
};

/* All zeros has counted none. */
struct stack_ends {
	u64 counts[STACK_END_COUNT];
};

void stack_ends__add(struct stack_ends *sum, const struct stack_ends *part);

u64 stack_ends__total(const struct stack_ends *ends);

/*
 * Adds a note for each kind of truncated stack. It does not warn of a few, such as those from a
 * program's start.
 */
void stack_ends__warn(const struct stack_ends *ends, struct notes *notes);
