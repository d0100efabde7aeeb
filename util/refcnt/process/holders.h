// SPDX-License-Identifier: GPL-2.0-only
/*
 * Separates the *root* leaks from the objects that something else still holds.
 *
 * It looks for pointers to the objects, as a leak checker does: in the program's globals, in the
 * whole allocation of each object, and in the blocks of the heap that those lead to, such as an
 * array of children. An object is *held* if such pointers account for all its references. One that
 * a root holds is a *consequence*. Where objects hold only one another, one of them counts as the
 * root.
 */
#pragma once

#include "refcnt/leak.h"
#include "refcnt/process/memory.h"

/* A holder_finder. @own_memory is the struct memory_range with the debugger's own pointers. */
void leaks__find_holders(struct leak *leaks, size_t count, const void *own_memory);
