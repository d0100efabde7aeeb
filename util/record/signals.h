// SPDX-License-Identifier: GPL-2.0-only
/* The signals that end a recording. They are blocked, and read from a descriptor. */
#pragma once

#include <signal.h>

#include "base/error.h"

/* What the recorder was started with, which its command must get too. */
struct inherited_signals {
	sigset_t mask;
	bool ignores_children;
};

/* For the child that will run the command. */
void inherited_signals__restore(const struct inherited_signals *inherited);

/* All zeros holds none. */
struct held_signals {
	bool are_held;
	int fd;
	struct inherited_signals inherited;
	bool came_from_terminal; /* so the command has had that signal too */
};

struct received_signals {
	bool asks_to_stop, has_sigchld;
};

MUST_CHECK struct error *held_signals__hold(struct held_signals *signals);

/* Takes all that have come. */
struct received_signals held_signals__take(struct held_signals *signals);

/* Closes the descriptor, and lets the next SIGINT or SIGTERM end the program. */
void held_signals__release(struct held_signals *signals);
