// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs the start of each wait with its end. Events must come in time order.
 *
 * There is one record for each open wait, by actor and lock, and no state for a lock as such, so
 * an odd sequence costs one wait and never a whole lock. Every wait has exactly one outcome.
 */
#pragma once

#include "base/map.h"
#include "lock/event.h"
#include "session/session.h"

enum wait_outcome {
	WAIT_FINISHED,
	WAIT_FAILED,	 /* it ended without the lock, as on a signal */
	WAIT_UNFINISHED, /* it began before the recording, or lasted beyond it */
	WAIT_VOIDED,	 /* events were lost meanwhile, so its start and end may not be a pair */
	WAIT_BROKEN,	 /* its start or its end is missing, for no known reason */
	WAIT_OUTCOMES,
};

struct wait {
	struct lock_event start;
	u64 since;
};

struct wait_key {
	u64 address;
	u64 actor;
};

DEFINE_MAP(open_waits, struct wait_key, struct wait);
DEFINE_MAP(time_by_actor, u32, u64);

enum {
	WAIT_BUCKETS = 1024
};

struct waits {
	const struct session *session;

	/* Told of each wait whose start was seen. */
	void (*close)(void *context, const struct wait *wait, u64 time, enum wait_outcome outcome);
	void *context;

	u64 outcomes[WAIT_OUTCOMES];
	struct open_waits open;
	u32 open_in_bucket[WAIT_BUCKETS]; /* spares nearly every release a lookup */
	struct time_by_actor last_ended;
};

void waits__exit(struct waits *waits);

void waits__step(struct waits *waits, u64 time, const struct lock_event *event);

/* Closes the waits that are still open when the recording ends. */
void waits__conclude(struct waits *waits);
