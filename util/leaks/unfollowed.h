// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounts for the gets and puts at addresses where the replay knows of no object.
 *
 * Some of those calls are harmless: a constructor makes them before it returns the object, or a
 * destructor after the last put. That shows when the address is next returned by a constructor, or
 * freed. All others are on *unseen* objects, whose making the recording lacks, and which may leak
 * unnoticed.
 */
#pragma once

#include "base/map.h"

struct object_key {
	u64 pid, address;
};

/* The calls at one address that are not yet known to be harmless or on an unseen object. */
struct open_calls {
	u64 count;
	u64 surplus;	   /* of gets over puts */
	bool was_followed; /* an object at this address has had its last put */
};

DEFINE_MAP(open_calls_by_object, struct object_key, struct open_calls);

/* All zeros is empty. The totals are complete after unfollowed_calls__finish(). */
struct unfollowed_calls {
	u64 gets, puts;
	u64 on_unseen;	 /* those of them that were on unseen objects */
	u64 unseen_held; /* unseen objects that ended with more gets than puts */
	struct open_calls_by_object open;
};

void unfollowed_calls__get(struct unfollowed_calls *calls, struct object_key object);
void unfollowed_calls__put(struct unfollowed_calls *calls, struct object_key object);

/* These tell that @object was made, had its last put, or was freed. */
void unfollowed_calls__see_made(struct unfollowed_calls *calls, struct object_key object);
void unfollowed_calls__see_released(struct unfollowed_calls *calls, struct object_key object);
void unfollowed_calls__see_freed(struct unfollowed_calls *calls, struct object_key object);

void unfollowed_calls__finish(struct unfollowed_calls *calls);
void unfollowed_calls__exit(struct unfollowed_calls *calls);
