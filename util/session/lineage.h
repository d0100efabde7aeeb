// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the search for a mapping quick in a process that has thousands of ancestors. A forked
 * address space looks in its parent for what it has not mapped itself, so a search could visit them
 * all.
 *
 * This is a heavy-path decomposition. A space's *heavy child* is the forked child with the most
 * descendants. The mappings along a long path of heavy children are copied into one new space,
 * which becomes the parent of them all. Any other child has at most half of its parent's
 * descendants, so a search passes through few paths.
 */
#pragma once

#include "session/address_space.h"

/* A space's index is its id, and is greater than its parent's. */
typedef VECTOR(struct address_space *) space_list;

/* Takes spaces that have all their mappings but are not sealed, and appends the new ones. */
void lineage__shorten(space_list *spaces);
