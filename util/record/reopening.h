// SPDX-License-Identifier: GPL-2.0-only
/*
 * Closes an event in the middle of a recording, and opens it again later.
 *
 * An event that is merely disabled still costs something: the kernel copies it for each new thread,
 * and older kernels go on sampling sched:sched_waking. Only closing it stops that.
 *
 * The kernel gives the reopened event new ids, but the file lists its ids before the data. So the
 * recorder must give each record its listed id, before it uses or writes the record.
 */
#pragma once

#include "record/open_events.h"

/* The event at position @index must lead its own group, and must not be the tracker. */
void open_events__suspend(struct open_events *opened, u32 index);

/* Opens it for @tids, disabled. If the kernel refuses, it stays closed. */
MUST_CHECK struct error *open_events__resume(struct open_events *opened, u32 index,
					     const pid_list *tids);

/*
 * Returns the id that the file has for the event of @record, if the record has another, and else 0.
 * The record comes from @ring.
 */
u64 open_events__listed_id(const struct open_events *opened, const struct record *record,
			   const struct ring *ring);

/* Changes the record in place. */
void record__set_id(struct record *record, u64 id);
