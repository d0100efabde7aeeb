// SPDX-License-Identifier: GPL-2.0-only
/*
 * Limits what the events of the other sources cost, by switching them off and on. While they come
 * slowly enough, all are recorded. Beyond that, they are complete within short windows of time.
 * There are two token buckets: time adds to an allowance, and each sample takes its cost away.
 *
 * THROTTLE_STACKS is for events with a copy of the stack, which takes microseconds. Its allowance
 * is larger while the machine has a CPU free for the recorder. The totals don't depend on these.
 *
 * THROTTLE_SPINLOCKS is for the kernel's contention events. Recording a wait for a spinlock takes
 * longer than most such waits, and happens while the lock is held. A THROTTLE and an UNTHROTTLE
 * record enclose each pause. There are no pauses while threads sleep on the kernel's locks.
 */
#pragma once

#include "record/source.h"

struct record_source throttle_source(void);
