// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides which frame of a stack is the program's own code. Nobody looks for a lock or a cache line
 * inside libc or a standard library's headers, so reports name the first frame beyond those.
 */
#pragma once

#include "stack/source_stack.h"
#include "ui/view.h"

/* Whether the frame belongs to the C library, or to a language's or a threading library. */
bool stack_frame__is_library(const struct stack_frame *frame);

/* Whether the frame is of the code that lies at the root of a stack. */
bool stack_frame__starts_thread(const struct stack_frame *frame);

/* For a flame graph. Here, start-up code and all that the system installed count as libraries. */
enum frame_kind stack_frame__kind(const struct stack_frame *frame, bool is_inlined);

/* The same, for a frame among @frames. */
enum frame_kind source_stack__kind(const source_stack *frames, const struct stack_frame *frame);

/* Returns the innermost frame that is no library's, or NULL if there is none. */
const struct stack_frame *source_stack__find_own_frame(const source_stack *frames);

/* The same, but else the outermost frame that is not start-up code. There must be a frame. */
const struct stack_frame *source_stack__own_frame(const source_stack *frames);
