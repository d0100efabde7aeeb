// SPDX-License-Identifier: GPL-2.0-only
/*
 * Limits what the *optional* events of the other sources cost. Those have a copy of the stack,
 * which takes microseconds, and a busy program may cause hundreds of thousands of them a second.
 *
 * While they come slowly enough, all are recorded. Beyond that, this source switches them off and
 * on, so that they are complete within short windows of time. The events that give the totals stay
 * on. It is a token bucket: time adds to an allowance, and each sample takes its cost away. The
 * allowance is larger while the machine has a CPU free for the recorder.
 */
#pragma once

#include "record/source.h"

struct record_source stack_sampling_source(void);
