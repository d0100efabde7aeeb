// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out a function's frame pointer from its stack pointer, by reading its prologue. Unwind
 * tables need the frame pointer, and /proc does not show that register of a sleeping thread.
 */
#pragma once

#include "symbol/binary.h"

/*
 * Stores how far the frame pointer lies above the stack pointer, in the body of the function around
 * @address. Returns false if the function sets none, or if the size of its frame varies.
 */
bool prologue__frame_size(struct binary *binary, u64 address, u64 *size);
