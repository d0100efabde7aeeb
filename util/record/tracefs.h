// SPDX-License-Identifier: GPL-2.0-only
/* Looks up the kernel's tracepoints and their formats in tracefs. */
#pragma once

#include "record/event.h"
#include "record/kernel_files.h"

/*
 * Finds out whether the kernel has the tracepoint "SYSTEM:NAME". It fails if tracefs is not mounted
 * or can't be read, with the exact command that mends that.
 */
MUST_CHECK struct error *tracefs__has(const struct event_sources *sources, const char *name,
				      bool *has);

/* The command that mounts tracefs, or opens it, for this user. The caller frees it. */
char *tracefs__remedy(const struct event_sources *sources);

/* Where tracefs has @file. The caller frees it. */
char *tracefs__path(const struct event_sources *sources, const char *file);

/* The text of a file such as "events/header_page", or NULL. The caller frees it. */
char *tracefs__read(const struct event_sources *sources, const char *file);

/* Appends "SYSTEM:NAME" for each tracepoint that matches both globs. It fails as above. */
MUST_CHECK struct error *tracefs__match(const struct event_sources *sources, const char *systems,
					const char *names, name_list *matches);

/* Gives @event the type, id and format of the tracepoint "SYSTEM:NAME". */
MUST_CHECK struct error *tracefs__describe(const struct event_sources *sources, const char *name,
					   struct event *event);
