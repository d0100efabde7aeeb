// SPDX-License-Identifier: GPL-2.0-only
/* A stack as the source has it: with inlined functions, and those that left by a tail call. */
#pragma once

#include "session/resolver.h"

struct stack_frame {
	const char *function; /* qualified, without parameters; NULL if unknown */
	struct source_line source;
	struct dso *dso;
	u64 address;	   /* in the dso: within the call, for all but the first frame */
	size_t depth;	   /* of the location that it comes from */
	bool has_die;	   /* else its source may be that of a function that was inlined unseen */
	bool is_tail_call; /* it had left the machine's stack */
};

/* Texts last as long as the machine. */
typedef VECTOR(struct stack_frame) source_stack;

/*
 * Appends the frames, innermost first, of what unwinder__user_stack() gave. A tail call has the
 * depth of the return address that led to it. It questions dsos, and is for one thread at a time.
 */
void source_stack__expand(source_stack *frames, const struct machine *machine,
			  const struct location *locations, size_t count);

/* Whether it is a wrapper of libc's or of a standard library's, which no programmer looks for. */
bool stack_frame__is_library(const struct stack_frame *frame);
