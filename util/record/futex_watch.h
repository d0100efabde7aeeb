// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks now and then for threads that stay in one futex wait, and makes the samples of
 * data/futex_state.h for them: one for each such wait, and another whenever its words change.
 */
#pragma once

#include "base/map.h"
#include "base/notes.h"
#include "record/futex_waiter.h"
#include "record/procfs.h"
#include "record/synthesize.h"

struct sighting {
	struct futex_waiter waiter;
	bool is_told;
};

DEFINE_MAP(sighting_by_tid, pid_t, struct sighting);

/* All zeros watches nobody. */
struct futex_watch {
	struct synthesizer samples; /* its owner sets the attributes, and writes the records */
	u64 event_id;
	pid_list processes, threads; /* whom to watch; its owner may add to them at any time */

	struct sighting_by_tid sightings; /* of the last look */
	u64 due_ns;
	bool was_forbidden;
};

void futex_watch__exit(struct futex_watch *watch);

/* Once the events are enabled: samples every wait, with its stack, as it may have begun earlier. */
void futex_watch__catch_up(struct futex_watch *watch, struct notes *notes);

/* Makes the first look due in a tenth of a second, unless there has been one. */
void futex_watch__start(struct futex_watch *watch);

/* Looking only when this says so takes about a hundredth of the time at most. */
bool futex_watch__is_due(const struct futex_watch *watch);
void futex_watch__look(struct futex_watch *watch);
