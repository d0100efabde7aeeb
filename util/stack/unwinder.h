// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinds a sample's copy of the user-space stack, starting from its registers. Each step follows
 * the binary's unwind tables (call frame information), or the frame pointer where there are none.
 * Only walker.c uses this.
 *
 * The rule for each distinct code address is looked up once, so unwinding works on integers only.
 * Each worker of a scan has its own unwinder. It may run while another thread loads binaries.
 */
#pragma once

#include "session/resolver.h"
#include "stack/ends.h"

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
