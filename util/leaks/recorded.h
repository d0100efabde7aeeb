// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays a recording of `refcnt record` into the histories that the debugger keeps inside a
 * process, so that the same engine (refcnt/culprits.h) judges them.
 *
 * Only objects whose making was recorded are followed, and each starts with one reference. A
 * recording has none of the program's memory, so what holds an object is inferred: it is a
 * consequence if, in the released objects, its gets were put while another object was destroyed.
 */
#pragma once

#include "data/reference_events.h"
#include "data/tracepoint.h"
#include "hists/input.h"
#include "refcnt/culprits.h"

struct reference_event {
	bool is_probe;
	enum reference_role role;
	const char *name; /* of the class or the function */
	bool is_inlined;  /* so some of its calls are missing */
	struct tracepoint_field object;
};

/* All zeros is empty. */
struct recorded_objects {
	struct analysis_input *input;
	struct reference_event *events; /* by the index of the event */
	struct tracer tracer;

	u64 made, operations;
	u64 unjudged;	      /* objects that remain, but that lost events may concern */
	u64 defaults;	      /* objects that remain because a GLib library keeps them for itself */
	u64 older_operations; /* on objects whose making was not recorded */
	bool is_still_running; /* a process with objects did not end within the recording */
};

MUST_CHECK struct error *recorded_objects__read(struct recorded_objects *objects,
						struct analysis_input *input);
void recorded_objects__exit(struct recorded_objects *objects);

struct leak_evidence recorded_objects__evidence(struct recorded_objects *objects,
						const char *suppressions);
