// SPDX-License-Identifier: GPL-2.0-only
/* Prints the debugger's reports. The caller must keep other threads from changing the tracer. */
#pragma once

#include <stdio.h>

#include "refcnt/history.h"

/* Reports the objects that this process made and still has references to; false if none. */
bool tracer__report_leaks(const struct tracer *tracer, FILE *out);

/* Reports @misuse, made at @stack. @object is NULL if it has been forgotten. */
void tracer__report_misuse(const struct tracer *tracer, const struct traced_object *object,
			   const char *misuse, u32 stack, FILE *out);
