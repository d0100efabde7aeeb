// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handles an event that the kernel refuses to open. It first tries to ask for less, such as a lower
 * precision. If that is not possible, it makes an error that explains the cause and the remedy.
 */
#pragma once

#include <sys/types.h>

#include "base/notes.h"
#include "record/event.h"

struct refusal {
	struct event *event; /* one of the list */
	int errnum;
	pid_t tid; /* or ALL_THREADS */
};

/*
 * Changes the events so that another try may succeed, or returns false if it can't. It adds a note
 * for each change that users will notice.
 */
bool refusal__work_around(const struct refusal *refusal, event_list *events, struct notes *notes);

/* Whether this process lacks the right to record the payloads of a tracepoint, even its own. */
bool refusal__is_certain(const struct event *tracepoint);

/*
 * Returns an error for a user who can't read tracefs, with one command that grants all rights that
 * tracepoints need.
 */
MUST_CHECK struct error *refusal__explain_tracefs(const struct event_sources *sources);

/* Returns an error that names the cause, and the command that removes it. */
MUST_CHECK struct error *refusal__explain(const struct refusal *refusal);

/* The same, for rings of @pages. */
MUST_CHECK struct error *refusal__explain_rings(int errnum, u32 pages);
