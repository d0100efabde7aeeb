// SPDX-License-Identifier: GPL-2.0-only
/*
 * Estimates what a sleep was for, where the recorder took no stack of it. Its *stand-in* is a sleep
 * that was observed: of the same thread, about as long, and nearby in time. So each thread's number
 * of sleeps and their total stay exact, and only their division among the locks is an estimate.
 *
 * A sleep at a gate that the threads pass only once says nothing about other sleeps, and never
 * stands in. The run is divided into a bounded number of *epochs*, each with a few sleeps kept.
 */
#pragma once

#include "base/map.h"

struct stand_in {
	u32 edge; /* its position in the wake graph */
	float ns;
	float blocked_share; /* the part of the sleep before the wake-up */
};

enum {
	STAND_INS_PER_POOL = 16
};

struct pool_key {
	u32 thread;
	u16 magnitude; /* of the length, in bits */
	u16 epoch;
};

struct stand_in_pool {
	struct stand_in items[STAND_INS_PER_POOL];
	u32 count, offered, used;
};

DEFINE_MAP(stand_in_pools, struct pool_key, struct stand_in_pool);

struct stand_ins {
	u64 first_time, epoch_ns;
	bool is_polled;
	struct stand_in_pools pools;
};

/* The recording lasts from @first_time to @last_time. */
void stand_ins__init(struct stand_ins *stand_ins, u64 first_time, u64 last_time, bool is_polled);
void stand_ins__exit(struct stand_ins *stand_ins);

/* Offers the observed sleep of @thread that began at @start. */
void stand_ins__offer(struct stand_ins *stand_ins, u32 thread, u64 start, struct stand_in sleep);

/* Keeps only the sleeps whose edge @recurs, which is an array with a flag for each. */
void stand_ins__keep(struct stand_ins *stand_ins, const bool *recurs);

/* Returns, in turn, each stand-in for such a sleep. Returns NULL if there is none. */
const struct stand_in *stand_ins__next(struct stand_ins *stand_ins, u32 thread, u64 start, u64 ns);
