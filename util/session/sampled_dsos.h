// SPDX-License-Identifier: GPL-2.0-only
/* Finds the dsos that a report on a recording could need, without loading any. */
#pragma once

#include "session/machine.h"
#include "session/session.h"

struct dso_use {
	const struct mapping *mapping; /* the lowest in which it was seen; NULL if it never was */
	u32 pid;		       /* a process that had it there */
};

/*
 * Fills @uses, which starts as zeros and has an item for each dso id. A dso is used if a sample or
 * its call chain lies in it, or if it is executable in a process whose stack was copied.
 */
MUST_CHECK struct error *session__find_sampled_dsos(struct session *session, struct dso_use *uses);
