// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines the samples that our recorder writes itself for threads that sleep in futex(). They show
 * two things that no tracepoint does: who holds the lock, and where a thread is waiting if its wait
 * began before the recording.
 *
 * They belong to a dummy event of this name. A sample has the waiter's pid and tid, a time on the
 * clock of the other events, the futex's address as its data address, and the payload below. A
 * sample that was taken as the recorder attached also has the thread's sp, pc and stack.
 */
#pragma once

#include "base/types.h"

#define FUTEX_STATE_EVENT "futex-state"

enum {
	FUTEX_STATE_WORDS = 7,
	FUTEX_STATE_STACK_SIZE = 8192,
};

struct futex_state {
	u32 words[FUTEX_STATE_WORDS]; /* from the futex's address on; 0 unless it is a thread id */
	u32 operation, value;	      /* of the call; format version 1 ends before them */
};
