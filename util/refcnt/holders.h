// SPDX-License-Identifier: GPL-2.0-only
/*
 * Separates the *root* leaks from the objects that leak only because a leaked object holds them.
 *
 * It looks for pointers to leaked objects, as a leak checker does: in each leaked object, and in
 * the blocks of the heap that those lead to, such as an array or a list of children. An object is
 * *held* if such pointers account for all its references.
 */
#pragma once

#include "refcnt/history.h"

struct leak {
	const struct traced_object *object;
	const struct leak *holder, *root; /* NULL for a root */
};

/* Sorts @leaks by address, and sets their holders. */
void leaks__find_holders(struct leak *leaks, size_t count);
