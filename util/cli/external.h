// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command that perfline lacks through another program: a plug-in, or the system's perf. */
#pragma once

#include "base/error.h"

/*
 * Replaces this process with perfline-COMMAND from PATH or, failing that and if we were called as
 * "perf", with the next perf on PATH. @words are the command and its arguments, and end with NULL.
 * Returns NULL if there is no such program.
 */
MUST_CHECK struct error *external__run(char **words);
