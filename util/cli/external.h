// SPDX-License-Identifier: GPL-2.0-only
/* Runs what perfline lacks through another program: a plug-in, or the system's perf. */
#pragma once

#include "base/error.h"

/* Each returns a path for the caller to free, or NULL if PATH has no such program. */
char *external__find_plug_in(const char *command);

/* The next perf on PATH, but only if this program was called as "perf". */
char *external__find_perf(void);

/* Replaces this process with the program at @path. @arguments end with NULL. */
MUST_CHECK struct error *external__run(char *path, char *const *arguments);
