// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events that `lock record` adds to the kernel's own, as the recorder writes them and as the
 * analysis reads them. A recording tells them apart by their names.
 */
#pragma once

#include "base/types.h"

/*
 * A second copy of the tracepoint at which a wait for a kernel lock begins. It has the user's stack
 * as well, and is left out when waits come too fast. The first copy is always complete.
 */
#define KERNEL_WAITER_EVENT "kernel-lock-waiter"

/*
 * A dummy event, whose samples the recorder makes from /proc for threads that stay asleep. They
 * tell what no tracepoint does: who holds a lock, and where a thread sleeps that began to do so
 * earlier.
 *
 * A sample has the sleeper's pid and tid, a time on the clock of the other events, and the payload
 * below. Its data address is that of the futex, or 0 in any other system call. The first sample of
 * each sleep also has the thread's sp, pc and stack.
 */
#define FUTEX_STATE_EVENT "futex-state"

enum {
	FUTEX_STATE_WORDS = 7,
	FUTEX_STATE_STACK_SIZE = 16384,
};

struct futex_state {
	u32 words[FUTEX_STATE_WORDS]; /* from the futex's address on; 0 unless it is a thread id */
	u32 operation, value;	      /* of the call; format version 1 ends before them */
};
