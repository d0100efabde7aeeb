// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes, from the machine code, the loops in which a thread waits for another by spinning.
 * Such a loop is short, and either has the processor's hint for it (`pause` on x86), or does
 * nothing but read or try to take one fixed address.
 */
#pragma once

#include "symbol/binary.h"

/*
 * Whether the instruction at @address is part of such a loop. If so, it sets @after_poll to the
 * instruction that follows the loop's first access to shared memory, or else to @address.
 */
bool binary__spins_at(struct binary *binary, u64 address, u64 *after_poll);
