// SPDX-License-Identifier: GPL-2.0-only
/* Reads the clock with which the recorder stamps the samples that it writes itself. */
#pragma once

#include <time.h>

#include "base/error.h"

/* User space can't read the kernel's default clock for events, so the events use this one. */
#define SHARED_CLOCK CLOCK_MONOTONIC

/* In nanoseconds. */
static inline u64 clock__read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NS_PER_SECOND + (u64)now.tv_nsec;
}
