// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two sources that follow every thread through its states. One records the context switches, and a
 * timer that samples what runs. The other adds the scheduler's tracepoints, which give the stacks
 * of each sleep and of its waker, and take root. Both have events that throttle.h may switch off.
 */
#pragma once

#include "record/source.h"

struct running_options {
	bool only_user;
	bool samples_accesses; /* the timer also serves c2c */
};

/* It keeps a copy of @options. */
struct record_source running_source(struct running_options options);
struct record_source sleep_source(void);
