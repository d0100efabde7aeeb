// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recovers the user-space stack of a sample: from its registers and its copy of the stack, by the
 * binaries' unwind tables, or else from its call chain.
 *
 * The rule for each distinct code address is looked up once, so unwinding touches integers only.
 * Each of a scan's workers has its own unwinder. It may run while another thread questions dsos.
 */
#pragma once

#include "session/resolver.h"
#include "session/stack_ends.h"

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

/* Why the last stack that was unwound from a copy ended. */
enum stack_end unwinder__end(const struct unwinder *unwinder);
