// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends a report to standard output, through a pager, or into a file.
 *
 * Commands just print on stdout, which this replaces with a stream of its own. The pager is
 * started, or the file is created, only when the first bytes arrive. So a command that fails early
 * leaves nothing behind, and the progress bar has the terminal until then. Descriptor 1 is not
 * changed, so isatty() still works on it. All zeros is an output that has not been redirected.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/progress.h"

struct output {
	struct progress *progress; /* `bar`, or NULL */
	bool is_whole;		   /* the report is worth keeping, even if the command fails now */

	struct progress bar;
	FILE *original; /* stdout */
	const char *path, *pager_command;
	char *temporary_path;
	FILE *pager;
	int fd;	    /* negative until the first bytes */
	int errnum; /* of the first failure */
	bool hides_progress;
};

/* Draws a progress bar from now on, if stderr is a terminal. */
void output__show_progress(struct output *output);

/* Call at most one of these two, once. A regular file appears complete or not at all. */
void output__to_stdout(struct output *output, bool may_page);
MUST_CHECK struct error *output__to_file(struct output *output, const char *path);

/*
 * Completes the output of a command that ended with @outcome, waits for the pager, and returns the
 * final outcome. That the reader has gone is no error.
 */
MUST_CHECK struct error *output__finish(struct output *output, struct error *outcome);

/* Whether @fd is a terminal that can do more than print lines. */
bool is_capable_terminal(int fd);
