// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds, in a timer's samples, the CPU time that locks cost without any thread sleeping.
 *
 * A sample in sched_yield(), or in a spin loop (code/spin_loops.h) whose lock was not free, is
 * *spinning*. Samples that can't tell whether it was free are divided like the same lock's other
 * samples. The lock is the address that the loop reads, or else the code that called it.
 *
 * A thread that yields without trying a lock is waiting for work or for a partner. So is one in the
 * functions in which a runtime polls.
 *
 * A sample in the functions of a contended mutex is *overhead*: in the kernel that is a futex call,
 * and outside it is mostly the wait for the lock's cache line.
 */
#pragma once

#include "execution/reader/threads.h"

struct spin_finder;

/* Adds a consumer to @scan, which hands each sample on to @threads as a period. */
struct spin_finder *spin_finder__subscribe(struct thread_follower *threads, struct scan *scan);

/* Emits the time that each lock cost. @threads must have finished. */
void spin_finder__finish(struct spin_finder *finder);
void spin_finder__delete(struct spin_finder *finder);
