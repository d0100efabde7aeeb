// SPDX-License-Identifier: GPL-2.0-only
/* Chooses and starts the user's pager, in the same way as git. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Returns a shell command, or NULL for no pager. It sets LESS, so call it before any thread. */
const char *pager__choose(void);

/*
 * Returns the pager's input, or NULL with errno set if it can't be started. From then on, the user
 * ends the program by quitting the pager.
 */
FILE *pager__start(const char *command);

/* Waits until the user has quit it. */
MUST_CHECK struct error *pager__finish(FILE *pager, const char *command);
