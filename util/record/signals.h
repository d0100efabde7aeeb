// SPDX-License-Identifier: GPL-2.0-only
/* Handles the signals that end a recording. It blocks them, and reads them from a signalfd. */
#pragma once

#include <signal.h>

#include "base/error.h"

/* The signal settings that the recorder was started with. Its command must get them too. */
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
	bool asks_to_stop, asks_for_new_file, has_sigchld;
};

MUST_CHECK struct error *held_signals__hold(struct held_signals *signals);

/* Reads all the pending signals. */
struct received_signals held_signals__take(struct held_signals *signals);

/* Closes the descriptor, and lets the next SIGINT or SIGTERM end the program. */
void held_signals__release(struct held_signals *signals);
