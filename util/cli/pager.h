// SPDX-License-Identifier: GPL-2.0-only
/* The user's pager, chosen and set up as git does it. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* A shell command, or NULL if the user wants none. Sets LESS, so no other thread may run yet. */
const char *pager__choose(void);

/* NULL, with errno set, if it can't be started. From here on, only quitting it ends us. */
FILE *pager__start(const char *command);

/* Waits until the user has quit it. */
MUST_CHECK struct error *pager__finish(FILE *pager, const char *command);
