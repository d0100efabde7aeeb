// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a search quick in a process that has thousands of ancestors.
 *
 * A space's heir is its forked child with the most descendants. What a long line of heirs handed
 * down is copied into one new space, which becomes the parent of them all. A child that is no heir
 * has at most half of its parent's descendants, so a search passes through few lines.
 */
#pragma once

#include "session/address_space.h"

/* Each stands at its id, after its parent. */
typedef VECTOR(struct address_space *) space_list;

/* Takes spaces that have all their mappings but are not sealed, and appends the new ones. */
void lineage__shorten(space_list *spaces);
