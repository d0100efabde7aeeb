// SPDX-License-Identifier: GPL-2.0-only
/*
 * Infers which leaked object holds which, since a recording has none of the program's memory. An
 * object is a consequence of another's leak if, in the released objects, its gets were put while
 * another object was destroyed. Its holder is taken to be the root that was made nearest in time.
 */
#pragma once

#include "refcnt/culprits.h"

/* It fits a struct leak_evidence, and sorts @leaks by their births. */
void leaks__infer_holders(struct leak *leaks, size_t count, const void *context);
