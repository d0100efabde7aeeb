// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records the calls of a program's own functions that make, get and put counted objects. This
 * source finds those functions by name, and reference_probes.h places the probes on them.
 */
#pragma once

#include "data/reference_events.h"
#include "record/source.h"

enum {
	MOST_TRACED_FUNCTIONS = 32 /* of one role */
};

/* Each is "FUNCTION", or "FILE:FUNCTION" for a binary that is not there at the start. */
struct function_names {
	const char *names[MOST_TRACED_FUNCTIONS];
	size_t count;
};

struct reference_options {
	struct function_names functions[REFERENCE_ROLES];
	bool traces_gobject;
};

/* @options outlive the source. Releasing it removes the probes. */
struct record_source reference_source(const struct reference_options *options);
