// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source of every wait in user space, whatever it is for. It records:
 *
 * - each context switch, in a record of a few words, from which all thread time is known exactly;
 * - the stack and the system call's arguments whenever a thread goes to sleep, and the same of the
 *   thread that wakes it. These two are optional: see throttle.h;
 * - a timer's samples, which show threads that spin, and what a lock's holder is running.
 */
#pragma once

#include "record/source.h"

struct record_source sleep_source(void);
