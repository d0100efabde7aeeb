// SPDX-License-Identifier: GPL-2.0-only
/* Names a user-space lock in the program's own terms. It questions dsos, and caches the answers. */
#pragma once

#include "session/resolver.h"

struct lock_namer;

struct lock_namer *lock_namer__new(const struct machine *machine);
void lock_namer__delete(struct lock_namer *namer);

/*
 * The static lock that @address lies in, by its variable and member: "cache.lock",
 * "shards[].mutex", or without DWARF "cache+0x8". NULL if it is in no variable. Names last as long
 * as the namer.
 */
const char *lock_namer__by_address(struct lock_namer *namer, const struct address_space *space,
				   u64 address, u64 time);

/*
 * The lock that the call before @return_address is given, by its type and member, as in
 * "struct journal.mutex", or else by the pointer that leads to it, as in "item_locks[]". NULL if
 * DWARF does not tell, or tells only that it is some mutex, or the call is given a condition
 * variable, whose mutex it may be waiting for instead.
 */
const char *lock_namer__by_call(struct lock_namer *namer, struct location return_address);
