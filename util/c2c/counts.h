// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines the counters that c2c keeps for a set of memory samples. One sample adds to several
 * counters, which source.h chooses. The last few counters are sums of others, and are valid only
 * after c2c_counts__sum_up().
 */
#pragma once

#include "base/types.h"

enum c2c_counter {
	C2C_RECORDS,
	C2C_LOCKED,
	C2C_BLOCKED_BY_DATA,
	C2C_BLOCKED_BY_ADDRESS,
	C2C_UNMAPPED,
	C2C_UNPARSED, /* neither a load nor a store */

	C2C_LOADS,
	C2C_LOAD_NO_ADDRESS,
	C2C_LOAD_UNCACHED,
	C2C_LOAD_IO,
	C2C_LOAD_MISS,
	C2C_FILL_BUFFER_HIT,
	C2C_L1_HIT,
	C2C_L2_HIT,
	C2C_LOCAL_HIT, /* in the last-level cache, and not modified */
	C2C_LOCAL_HITM,
	C2C_LOCAL_PEER,
	C2C_LOCAL_DRAM,
	C2C_REMOTE_HIT,
	C2C_REMOTE_HITM,
	C2C_REMOTE_PEER,
	C2C_REMOTE_DRAM,
	C2C_STATE_SHARED,
	C2C_STATE_EXCLUSIVE,

	C2C_STORES,
	C2C_STORE_NO_ADDRESS,
	C2C_STORE_UNCACHED,
	C2C_STORE_L1_HIT,
	C2C_STORE_L1_MISS,
	C2C_STORE_NO_LEVEL,

	C2C_HITM,
	C2C_PEER,
	C2C_BLOCKED,
	C2C_LLC_HIT,
	C2C_LLC_MISS,
	C2C_HITM_AND_STORES,
	C2C_SERVED_LOADS, /* those whose source names a level */
	C2C_SERVED,

	C2C_COUNTERS,
};

struct c2c_counts {
	u64 of[C2C_COUNTERS];
};

void c2c_counts__add(struct c2c_counts *counts, const struct c2c_counts *more);
void c2c_counts__sum_up(struct c2c_counts *counts);
