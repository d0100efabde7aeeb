// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the events of `refcnt record` (data/reference_events.h) as calls that make, get, put or
 * free an object, and hands those over in time order. A constructor's call comes when it returns,
 * with a stack that starts in its caller, whichever probes observed it.
 */
#pragma once

#include "base/map.h"
#include "data/reference_events.h"
#include "data/tracepoint.h"
#include "hists/input.h"

struct reference_event {
	bool is_probe;
	enum reference_probe probe;
	const char *name; /* of the class or the function */
	bool is_inlined;  /* so some of its calls are missing */
	struct tracepoint_field object, frame, caller, popped;

	/* Calls of a constructor that were not seen to return, and may have where no probe was. */
	u64 missed_returns;
};

struct reference_call {
	enum reference_role role;
	const struct reference_event *event;
	const struct stack *stack; /* NULL if it has no frames */
	u64 object, time;
	u32 pid;
};

DEFINE_MAP(process_set, u32, bool);

/* All zeros is empty. */
struct reference_calls {
	struct reference_event *events; /* by the index of the event */
	size_t event_count;
	struct process_set ended; /* the processes that exited within the recording */
};

typedef void reference_visitor(void *context, const struct reference_call *call);

/* Scans the recording, which must have such events. */
MUST_CHECK struct error *reference_calls__read(struct reference_calls *calls,
					       struct analysis_input *input,
					       reference_visitor *visit, void *context);
void reference_calls__exit(struct reference_calls *calls);
