// SPDX-License-Identifier: GPL-2.0-only
/* Prints the debugger's reports. The caller must keep other threads from changing the tracer. */
#pragma once

#include <stdio.h>

#include "refcnt/culprits.h"

struct report_request {
	struct leak_evidence evidence;
	bool is_verbose;
	FILE *out;
};

/* Reports the objects that this process made and still has references to; false if none. */
bool report_leaks(struct report_request request);

/* The same, for @findings that the caller has made from the request's evidence. */
void report_findings(struct report_request request, struct leak_findings *findings);

/* Prints the classes of @findings, and their histories if the request is verbose. */
void report_classes(struct report_request request, struct leak_findings *findings);

/* Prints the lines that name @culprit, after @label, and say that it has these references. */
void report_culprit(FILE *out, const char *label, const struct culprit *culprit);

/*
 * Reports @misuse, made at @stack, unless a frame of that is suppressed. Returns whether it did.
 * @object is NULL if it has been forgotten.
 */
bool report_misuse(struct report_request request, const struct traced_object *object,
		   const char *misuse, u32 stack);
