// SPDX-License-Identifier: GPL-2.0-only
/* Turns -p, -t, -a or a command into the threads to record. */
#pragma once

#include "record/procfs.h"
#include "record/settings.h"

/*
 * Fills empty @tids, which may become just ALL_THREADS. @existing gets a thread of each process
 * that was named, and so needs describing. @command is the pid of the command, if there is one.
 */
MUST_CHECK struct error *targets__choose(const struct record_settings *settings, pid_t command,
					 pid_list *tids, pid_list *existing);

/* Adds the threads that the processes of -p have started since. Returns whether there are any. */
bool targets__add_new_threads(const struct record_settings *settings, pid_list *tids);
