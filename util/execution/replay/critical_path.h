// SPDX-License-Identifier: GPL-2.0-only
/*
 * The *critical path* is the chain of work and waits that set the length of the run. It is found by
 * walking back from the thread that ran last. At each wait that another thread ended
 * (dependencies.h), the walk goes on in that thread.
 */
#pragma once

#include "execution/replay/windows.h"

/* The path stays in one thread for this time. */
struct path_stretch {
	u64 start, end;
	u32 actor;
};

/* All zeros is empty. */
struct critical_path {
	VECTOR(struct path_stretch) stretches; /* in no particular order */
	double timed_ns;		       /* The path meets sleeps on timers of this length. */
};

/* Adds the window's part of the path, and sets the `critical_share` of the periods on it. */
void critical_path__add(struct critical_path *path, struct window *window);
void critical_path__exit(struct critical_path *path);
