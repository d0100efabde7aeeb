// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays a recording of `refcnt record` into the histories that the debugger keeps inside a
 * process, so that the same engine (refcnt/culprits.h) judges them.
 *
 * Only objects whose making was recorded are followed, and each starts with one reference.
 *
 * An object that remains is a leak only if its release would have been seen. That is in doubt when
 * no put was on any followed object, or when an object *vanishes*: its address is made anew while
 * it still has references. Objects are then judged only if their stack also made objects that were
 * released by puts, and none that vanished.
 */
#pragma once

#include "leaks/calls.h"
#include "leaks/unfollowed.h"
#include "refcnt/culprits.h"

/* All zeros is empty. */
struct recorded_objects {
	struct analysis_input *input;
	struct reference_calls calls;
	struct unfollowed_calls unfollowed;
	struct tracer tracer;

	u64 made, vanished;
	u64 gets, puts; /* on the objects that are followed */

	/* These count objects that remain, but are not taken for leaks. */
	u64 lost_track; /* lost events may concern them */
	u64 doubtful;	/* they may have been released unseen */
	u64 defaults;	/* a GLib library keeps them for itself */

	bool is_still_running; /* a process with objects did not end within the recording */
};

MUST_CHECK struct error *recorded_objects__read(struct recorded_objects *objects,
						struct analysis_input *input);
void recorded_objects__exit(struct recorded_objects *objects);

/* Whether there were puts, but none on a followed object. */
static inline bool recorded_objects__lack_puts(const struct recorded_objects *objects)
{
	return objects->unfollowed.puts && !objects->puts;
}

struct leak_evidence recorded_objects__evidence(struct recorded_objects *objects,
						const char *suppressions);
