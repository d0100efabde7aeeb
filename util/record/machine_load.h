// SPDX-License-Identifier: GPL-2.0-only
/* Measures how busy the whole machine was between two moments, from /proc/stat. */
#pragma once

#include "base/types.h"

struct machine_load {
	u32 cpus; /* It is 0 if the load can't be read. */
	u64 time;
	u64 idle_ns; /* of all CPUs, since the machine started */
	u64 own_ns;  /* This process has run for so long. */
};

struct machine_load machine_load__read(void);

/* Returns the CPU time that went to other processes, or to the host of a virtual machine. */
u64 machine_load__busy_ns(const struct machine_load *before, const struct machine_load *after);
