// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes, from the machine code, the loops in which a thread waits for another by spinning.
 * Such a loop is short, and either has the processor's hint for it (`pause` on x86), or does
 * nothing but read or try to take one fixed address.
 *
 * A thread that finds a lock free passes through that loop once, and its atomic instruction is slow
 * enough to draw most of the samples. So the code alone can't say whether a thread waits. The
 * registers of a sample just after that instruction can, since they show whether it succeeded.
 */
#pragma once

#include "base/map.h"
#include "data/sample.h"
#include "symbol/binary.h"

/* What a sample in a spin loop says about its thread. */
enum spin_evidence {
	SPIN_WAITS,    /* it has just run the hint, or its attempt has failed */
	SPIN_SUCCEEDS, /* its attempt has succeeded */
	SPIN_POLLS,    /* it is elsewhere in a loop that has no hint */
	SPIN_MAY_PASS, /* it is elsewhere in a loop whose hint would draw samples if it waited */
	SPIN_EVIDENCE_KINDS,
};

/* One instruction of a spin loop. */
struct spin_point {
	/* This instruction follows the loop's first access to shared memory, if it has one. */
	u64 after_poll;
	enum spin_evidence evidence; /* unless registers decide */

	/* Only after an atomic attempt, this has the code up to the branch on its result. */
	struct machine_code check;
	bool retries_if_taken;
};

struct binary_address {
	struct binary *binary;
	u64 address;
};

DEFINE_MAP(decoded_starts, struct binary_address, bool);
DEFINE_MAP(spin_points, struct binary_address, struct spin_point *);

/* Remembers the loops of each function, so that it is decoded once. All zeros knows none. */
struct spin_loops {
	struct decoded_starts functions;
	struct spin_points points;
};

void spin_loops__exit(struct spin_loops *loops);

/* Returns NULL if @address is in no such loop. A point lasts as long as @loops. */
const struct spin_point *spin_loops__find(struct spin_loops *loops, struct binary *binary,
					  u64 address);

/* Judges a sample that was taken at @point. */
enum spin_evidence spin_point__judge(const struct spin_point *point,
				     const struct sample_registers *sampled);
