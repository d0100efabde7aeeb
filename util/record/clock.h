// SPDX-License-Identifier: GPL-2.0-only
/* Time, for a recorder that stamps samples of its own. */
#pragma once

#include <time.h>

#include "base/error.h"

/* The kernel's usual clock for events can't be read from user space, so they are given this. */
#define SHARED_CLOCK CLOCK_MONOTONIC

/* In nanoseconds. */
static inline u64 clock__read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NS_PER_SECOND + (u64)now.tv_nsec;
}
