// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes, from the machine code, the loops in which a thread waits for another by spinning.
 * Such a loop is short, and either has the processor's hint for it (`pause` on x86), or does
 * nothing but read or try to take one fixed address.
 */
#pragma once

#include "base/map.h"
#include "symbol/binary.h"

struct binary_address {
	struct binary *binary;
	u64 address;
};

DEFINE_MAP(address_by_address, struct binary_address, u64);

/* Remembers the loops of each function, so that it is decoded once. All zeros knows none. */
struct spin_loops {
	struct address_by_address functions; /* by their start */
	struct address_by_address polls;     /* by each instruction that spins */
};

void spin_loops__exit(struct spin_loops *loops);

/*
 * Whether the instruction at @address is part of such a loop. If so, it sets @after_poll to the
 * instruction that follows the loop's first access to shared memory, or else to @address.
 */
bool spin_loops__have(struct spin_loops *loops, struct binary *binary, u64 address,
		      u64 *after_poll);
