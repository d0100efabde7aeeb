// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sums up the conflicts of a whole recording.
 *
 * The classifier needs every sample of the time that it judges, and those of a long recording don't
 * fit in memory. So such a recording is classified one *stretch* of time after another. Only the
 * uses that were charged to a conflict outlive their stretch. A verdict therefore applies only to
 * the cost of the stretches in which it was reached.
 */
#pragma once

#include "c2c/classifier.h"

/* A line's conflict goes by the line's number, and an array's by each of its instructions. */
struct conflict_key {
	struct location code;
	u32 line;
	u16 verdict, is_array;
};

struct charge_key {
	struct use_key use;
	u32 conflict; /* This is its position in `list`. */
	u32 is_bystander;
};

struct charge_sum {
	struct use use;
	double share;
	u32 thread;
	bool writes;
};

DEFINE_MAP(conflict_positions, struct conflict_key, u32);
DEFINE_MAP(charge_sums, struct charge_key, struct charge_sum);

/* All zeros is empty. */
struct conflicts {
	VECTOR(struct conflict) list; /* They have no charges until conflicts__seal(). */
	struct conflict_positions positions;
	struct charge_sums sums;
	VECTOR(struct line_use) uses; /* The charges point at these. */
};

/* Classifies the stretch that @evidence holds, and then empties it for the next one. */
void conflicts__add_stretch(struct conflicts *conflicts, struct evidence *evidence);

/* Gives each conflict its charges. No stretch may be added afterwards. */
void conflicts__seal(struct conflicts *conflicts);

void conflicts__exit(struct conflicts *conflicts);
