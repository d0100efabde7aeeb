// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinds a sample's copy of the user-space stack, starting from its registers. Each step follows
 * the binary's unwind tables (call frame information), or the frame pointer where there are none.
 * For whole stacks, use walker.h.
 *
 * The rule for each distinct code address is looked up once, so unwinding works on integers only.
 * Each worker of a scan has its own unwinder. It may run while another thread loads binaries.
 */
#pragma once

#include "session/resolver.h"
#include "stack/ends.h"

enum {
	DEEPEST_CALLER = 6
};

struct unwinder;

/* @resolver is the same worker's, and outlives the unwinder. */
struct unwinder *unwinder__new(struct resolver *resolver);
void unwinder__delete(struct unwinder *unwinder);

/*
 * Stores at most @most frames, and returns their number. The first is where the task was in user
 * space, and each of the others a return address, or one past where a signal struck. It stops
 * where the copy of the stack does.
 */
size_t unwinder__user_stack(struct unwinder *unwinder, const struct task *task,
			    const struct sample *sample, struct location *frames, size_t most);

/* A function that is waiting for a call to return, with the registers that the call preserves. */
struct unwound_caller {
	struct location return_address;
	u64 ip; /* the same place, at run time */
	struct sample_registers registers;
	u64 values[64]; /* which `registers` points at */
};

/* Unwinds @depth frames, from 1 to DEEPEST_CALLER. Returns false if the copy ends before that. */
bool unwinder__caller(struct unwinder *unwinder, const struct task *task,
		      const struct sample *sample, size_t depth, struct unwound_caller *caller);

/* Why the last stack that was unwound from a copy ended. */
enum stack_end unwinder__end(const struct unwinder *unwinder);
