// SPDX-License-Identifier: GPL-2.0-only
/* How to get from the registers of any sample at one instruction to the accesses around it. */
#pragma once

#include "base/arena.h"
#include "c2c/recovery.h"
#include "c2c/symbolic.h"

/* A form in which nothing is opaque. */
struct formula {
	u64 constant;
	size_t count;
	struct formula_term {
		u64 factor;
		const struct formula *source;
		u8 kind, size; /* as in struct variable */
		u8 perf_number;
		bool is_frame;
	} terms[];
};

struct recipe_access {
	const struct formula *address;
	struct access access; /* with no address, and with its code's offset from the sample's */
};

/* A cell whose content the registers give away. */
struct lesson {
	struct formula_term cell;
	const struct formula *content;
};

/* All zeros finds nothing. */
struct recipe {
	VECTOR(struct recipe_access) accesses; /* at most MOST_ACCESSES */
	bool has_blamed; /* there is an access to blame, even if its address can't be had */
	VECTOR(struct lesson) lessons;
	VECTOR(const struct formula *) checks; /* zero, unless the thread came some other way */
};

/* The formulas are kept in @arena. */
void recipe__init(struct recipe *recipe, const struct run *run, struct arena *arena);
void recipe__exit(struct recipe *recipe);
