// SPDX-License-Identifier: GPL-2.0-only
/*
 * Limits what the events of the other sources cost, by switching them off and on. While they come
 * slowly enough, all are recorded. Beyond that, they are complete within short windows of time.
 * Each reason has a token bucket: time adds to an allowance, and each sample takes its cost away.
 *
 * THROTTLE_STACKS is for events with a copy of the stack, which takes microseconds. Its allowance
 * is larger while the machine has a CPU free for the recorder. The totals don't depend on these.
 *
 * THROTTLE_SPINLOCKS is for the kernel's contention events. Recording a wait for a spinlock takes
 * longer than most such waits, and happens while the lock is held. There are no such pauses while
 * threads sleep on the kernel's locks.
 *
 * THROTTLE_WAKE_UPS is for the wake-ups without stacks. Its windows are longer, so that each holds
 * whole chains of threads that wait for each other.
 *
 * THROTTLE_THREAD_STARTS is for all the tracepoints among those. The kernel copies each of them for
 * every new thread and CPU, even while they are disabled, which can take longer than a brief thread
 * lives. Each thread that ends takes that cost from the bucket.
 */
#pragma once

#include "record/source.h"

struct record_source throttle_source(void);
