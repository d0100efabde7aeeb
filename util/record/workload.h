// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the command that is recorded. The child is forked first, and waits before its exec. That
 * lets the recorder open events for it, and the child inherits none of their descriptors.
 */
#pragma once

#include <sys/resource.h>

#include "base/notes.h"
#include "record/signals.h"

/* All zeros gives the command what the recorder has. */
struct launch_options {
	char **environment;
	int input;	      /* a descriptor for its standard input */
	bool yields_stdout;   /* it prints on stderr instead */
	bool discards_output; /* of both kinds */
};

/* All zeros is no workload. */
struct workload {
	const char *name;
	pid_t pid; /* 0 once it has been reaped */
	int channel;
	bool is_held, was_told_to_end;
	int signal;	     /* that ended it, or 0 */
	int status;	     /* as a shell would give it */
	struct rusage usage; /* once it has been reaped */
	u64 start_ns, end_ns;
};

/* The command will run with @signals restored. */
MUST_CHECK struct error *workload__prepare(struct workload *workload, char **command,
					   const struct inherited_signals *signals,
					   struct launch_options launch);

/* Lets it run. Fails if it can't be executed. */
MUST_CHECK struct error *workload__start(struct workload *workload);

bool workload__has_ended(struct workload *workload);

/* Gives it @grace_ms to end, then sends SIGTERM, and waits. One that is held never runs. */
void workload__stop(struct workload *workload, int grace_ms);

/* If a signal has ended it, says which. */
void workload__warn_of_signal(const struct workload *workload, struct notes *notes);
