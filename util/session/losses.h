// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out how many events the kernel dropped, and when.
 *
 * A LOST record is written once its ring has room again, so the gap runs from the ring's previous
 * record up to it. LOST_SAMPLES records tell of the same events again, by event and with no time.
 * All zeros is the state before the first record.
 */
#pragma once

#include "data/sample.h"
#include "session/session.h"

DEFINE_MAP(time_by_ring, u64, u64);

struct losses {
	u64 ring, ring_time; /* a file holds long stretches of one ring: this is the present one */
	struct time_by_ring other_rings;
	u64 in_rings, in_events;
};

void losses__exit(struct losses *losses);

void losses__switch_ring(struct losses *losses, u64 ring);

/* An event id belongs to one ring, so it can stand in for a CPU that was not recorded. */
static inline u64 losses__ring_of(const struct stamp *stamp)
{
	return stamp->cpu != ID_UNKNOWN ? stamp->cpu : ~stamp->id;
}

/* Notes that the ring still took records at that time. */
static inline void losses__advance(struct losses *losses, const struct stamp *stamp)
{
	if (unlikely(losses__ring_of(stamp) != losses->ring))
		losses__switch_ring(losses, losses__ring_of(stamp));
	losses->ring_time = stamp->time;
}

/* Takes a LOST or LOST_SAMPLES record. Returns false if it is damaged. */
MUST_CHECK bool losses__add(struct losses *losses, struct session *session,
			    const struct record *record, const struct stamp *stamp);

/* Completes the session's gaps and totals, and warns of any loss. */
void losses__conclude(const struct losses *losses, struct session *session);
