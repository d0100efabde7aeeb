// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds, in a timer's samples, the CPU time that locks cost without any thread sleeping.
 *
 * A sample in a spin loop (code/spin_loops.h) or in sched_yield() is *spinning*. Samples of one
 * thread in a row are one wait. The lock is the address that the loop reads, or else the code that
 * called it. A sample in the functions of a contended mutex is *overhead*: in the kernel that is a
 * futex call, and outside it is mostly the wait for the lock's cache line.
 */
#pragma once

#include "lock/sleeps/accounting.h"

/* Adds a consumer to @scan. It must end before @accounting is concluded. */
void spinning__subscribe(struct analysis_input *input, struct sleep_accounting *accounting,
			 struct wait_classes *classes, struct scan *scan);
