// SPDX-License-Identifier: GPL-2.0-only
/* Turns -p, -t, -a or a command into the threads to record. */
#pragma once

#include "record/procfs.h"
#include "record/settings.h"

/* All zeros is empty. */
struct targets {
	pid_list threads;   /* may be just ALL_THREADS */
	pid_list processes; /* a thread of each existing process, which needs describing */
	pid_list refused;   /* descendants that this user may not look into */
};

void targets__exit(struct targets *targets);

/* Fills empty @targets. @command is the pid of the command, if there is one. */
MUST_CHECK struct error *targets__choose(struct targets *targets,
					 const struct record_settings *settings, pid_t command);

/* Adds what the processes of -p have started since. Returns whether there is any new thread. */
bool targets__refresh(struct targets *targets, const struct record_settings *settings);
