// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source that finds out where threads sleep without any tracepoint, and so without root.
 *
 * The records of context switches say which threads have gone to sleep. About once a millisecond,
 * it reads from /proc the system call and the stack of each of those, and writes them as a sample
 * of FUTEX_STATE_EVENT (data/lock_events.h). It also follows the owners of the locks that they wait
 * for, and notes when they have been woken but have no CPU yet, or when /proc refuses to show
 * them. No thread is stopped or signalled. Looking takes a fortieth of one CPU at most.
 */
#pragma once

#include "record/source.h"

/* It must come after long_sleep_source(), whose event it uses. */
struct record_source polled_sleep_source(void);
