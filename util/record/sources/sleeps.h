// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three sources that follow every thread through its states. The first records the context
 * switches, and a timer that samples what runs. The second adds the stacks of each sleep and of its
 * waker, and the third only who woke whom. Those two use the scheduler's tracepoints, and take
 * root. All have events that throttle.h may switch off.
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
struct record_source wake_up_source(void);
