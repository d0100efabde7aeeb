// SPDX-License-Identifier: GPL-2.0-only
/*
 * Our recorder's own samples, which say who holds a lock that a thread has long been waiting for.
 * No tracepoint does, since a free lock is taken without the kernel.
 *
 * They belong to a dummy event of this name. A sample has the waiter's pid and tid, a time on the
 * clock of the other events, the futex's address as its data address, and as its raw payload the
 * words of memory from that address on.
 */
#pragma once

#define FUTEX_STATE_EVENT "futex-state"

enum {
	FUTEX_STATE_WORDS = 7 /* of 32 bits */
};
