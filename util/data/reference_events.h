// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the events of `refcnt record`, for the recorder and for the report. Each is a set of
 * uprobes called "perfline_refcnt_PID:KIND_NUMBER_NAME". NAME is the class for a probe on a
 * constructor, and else the function. A KIND ends with "x" where the probes may miss calls, because
 * the function was inlined.
 *
 * A constructor that jumps to other code may return from there, as calls of other functions do.
 * Its start and those returns are then separate events. A return belongs to a start if both have
 * the same thread, stack pointer and return address.
 */
#pragma once

#define REFERENCE_GROUP_PREFIX "perfline_refcnt_"
#define REFERENCE_INLINED_MARK 'x'
#define GOBJECT_CLASS "GObject"

/* Every event has the object, except a constructor's start. */
#define REFERENCE_OBJECT_FIELD "object"

/* A start and a return also have the stack pointer and the return address. */
#define REFERENCE_FRAME_FIELD "frame"
#define REFERENCE_CALLER_FIELD "caller"

/* A return that is seen in the caller has already taken this many bytes off the stack. */
#define REFERENCE_POPPED_FIELD "popped"

/* What a traced function does to an object. */
enum reference_role {
	REFERENCE_NEW,
	REFERENCE_GET,
	REFERENCE_PUT,
	REFERENCE_FREE,
	REFERENCE_ROLES,
};

/* Where the probes of an event stand. */
enum reference_probe {
	/* These three are at the start of a function with that role. */
	PROBE_GET,
	PROBE_PUT,
	PROBE_FREE,

	PROBE_MADE,	  /* at the returns of a constructor that jumps to no other code */
	PROBE_START,	  /* at the start of one that does */
	PROBE_OPEN_START, /* the same, where some of its returns may have no probe */
	PROBE_RETURN,	  /* wherever such constructors may return */

	/* Older recordings have the kernel's return probe, whose stack starts in the caller. */
	PROBE_URETPROBE,
	REFERENCE_PROBES,
};

/* Returns the KIND in an event's name. */
static inline const char *reference_probe__name(enum reference_probe probe)
{
	static const char *const names[REFERENCE_PROBES] = {
		[PROBE_GET] = "get",	   [PROBE_PUT] = "put",	      [PROBE_FREE] = "free",
		[PROBE_MADE] = "made",	   [PROBE_START] = "start",   [PROBE_OPEN_START] = "open",
		[PROBE_RETURN] = "return", [PROBE_URETPROBE] = "new",
	};

	return names[probe];
}
