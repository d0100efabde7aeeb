// SPDX-License-Identifier: GPL-2.0-only
/* Names a lock in user space in the program's own terms, by its variable or by its type. */
#pragma once

#include "names/namer.h"

/*
 * Names the static lock that @address lies in, by its variable and member: "cache.lock",
 * "shards[].mutex", or without DWARF "cache+0x8". Returns NULL if it is in no variable.
 */
const char *namer__static_lock(struct namer *namer, const struct address_space *space, u64 address,
			       u64 time);

/*
 * Names the lock that the call before @return_address is given, by its type and member, as in
 * "struct journal.mutex", or else by the pointer that leads to it, as in "item_locks[]". NULL if
 * DWARF does not tell, or tells only that it is some mutex, or the call is given a condition
 * variable, whose mutex it may be waiting for instead.
 */
const char *namer__lock_argument(struct namer *namer, struct location return_address);

/*
 * Names the lock that the atomic instruction at @code works on, or that the call there is given
 * first: a static by its variable, and any other by its type and member. NULL if nothing tells.
 */
const char *namer__lock_operand(struct namer *namer, struct location code);

/* Returns the static variable that the function at @address refers to most, or NULL. */
const char *namer__variable_of_function(struct namer *namer, struct dso *dso, u64 address);
