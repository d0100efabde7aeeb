// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source that records what the program is allowed (data/limit_events.h). No event of the
 * kernel's tells of that. So it looks at each thread and process soon after its start, and at all
 * of them from time to time, and writes what has changed. One that ends before that gets no sample.
 */
#pragma once

#include "record/source.h"

/* It needs a command or -p, and records nothing of a whole machine. */
struct record_source limits_source(void);
