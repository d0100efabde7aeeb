// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/counts.h"

void c2c_counts__add(struct c2c_counts *counts, const struct c2c_counts *more)
{
	for (size_t i = 0; i < C2C_COUNTERS; i++)
		counts->of[i] += more->of[i];
}

void c2c_counts__sum_up(struct c2c_counts *counts)
{
	u64 *of = counts->of;

	of[C2C_HITM] = of[C2C_LOCAL_HITM] + of[C2C_REMOTE_HITM];
	of[C2C_PEER] = of[C2C_LOCAL_PEER] + of[C2C_REMOTE_PEER];
	of[C2C_BLOCKED] = of[C2C_BLOCKED_BY_DATA] + of[C2C_BLOCKED_BY_ADDRESS];
	of[C2C_LLC_HIT] = of[C2C_LOCAL_HIT] + of[C2C_LOCAL_HITM];
	of[C2C_LLC_MISS] =
		of[C2C_REMOTE_HIT] + of[C2C_REMOTE_HITM] + of[C2C_LOCAL_DRAM] + of[C2C_REMOTE_DRAM];
	of[C2C_HITM_AND_STORES] = of[C2C_HITM] + of[C2C_STORES];
	of[C2C_SERVED_LOADS] = of[C2C_FILL_BUFFER_HIT] + of[C2C_L1_HIT] + of[C2C_L2_HIT] +
			       of[C2C_LLC_HIT] + of[C2C_LLC_MISS];
	of[C2C_SERVED] = of[C2C_SERVED_LOADS] + of[C2C_STORE_L1_HIT] + of[C2C_STORE_L1_MISS] +
			 of[C2C_STORE_NO_LEVEL];
}
