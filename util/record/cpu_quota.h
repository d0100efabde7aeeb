// SPDX-License-Identifier: GPL-2.0-only
/* Reads the CPU quota of a cgroup, in either version of the kernel's interface. */
#pragma once

#include "base/types.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"

struct cpu_quota {
	u64 quota_ns, period_ns; /* The first is 0 if there is no limit. */
	u64 throttled_ns;	 /* in the cgroup's whole life */
};

/* Returns zeros if the folder is no cgroup, or has no CPU controller. */
struct cpu_quota cpu_quota__read(const char *folder);

/*
 * Returns the folder of the cgroup whose quota limits a process most, for the caller to free, or
 * NULL if none does. @membership is the text of its /proc/PID/cgroup.
 */
char *cpu_quota__find_tightest(const char *mount, const char *membership);
