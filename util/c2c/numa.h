// SPDX-License-Identifier: GPL-2.0-only
/* Summarizes on which CPUs, physical addresses and NUMA nodes a set of samples occurred. */
#pragma once

#include "c2c/options.h"
#include "data/env.h"

struct c2c_activity {
	u64 ranked; /* what the display counts */
	u64 stores;
};

/* The CPU and the physical address of one or more samples. */
struct c2c_origin {
	u64 physical_address; /* or 0 */
	u32 cpu;	      /* or ID_UNKNOWN */
	struct c2c_activity activity;
};

struct c2c_placement {
	u64 cpus, physical_addresses; /* how many distinct ones */
	const char *cpu_nodes;	      /* "0 1 3", or in more detail; NULL if unknown */
	const char *memory_nodes;     /* "0-1,3"; likewise */
};

/* Origins may be repeated. The texts are put in @arena. */
struct c2c_placement c2c_placement__of(const struct c2c_origin *origins, size_t count,
				       enum c2c_node_detail detail, const struct env *env,
				       struct arena *arena);
