// SPDX-License-Identifier: GPL-2.0-only
/* A decoded function, and the straight run of its code that a thread was in when it was sampled. */
#pragma once

#include "symbol/effect.h"

enum {
	RUN_BEFORE = 32, /* effects */
	RUN_AFTER = 16,
	RUN_LENGTH = RUN_BEFORE + RUN_AFTER,
	SKID = 4, /* a sample lands within this many instructions of the one that stalled */
};

/* All zeros is a function that could not be read, and has no runs. */
struct routine {
	const struct architecture *architecture;
	effect_list effects;
	struct arrivals *arrivals; /* beside each effect */
	bool has_frame_pointer, has_computed_jump;
};

struct run {
	const struct routine *routine;
	const struct effect *effects[RUN_LENGTH]; /* in the order in which they run */
	size_t count;
	size_t done; /* how many had run at the sample */
	bool follows_system_call;
};

void routine__init(struct routine *routine, const struct machine_code *code);
void routine__exit(struct routine *routine);

/* Returns false if no instruction starts at @address. */
bool routine__run_at(const struct routine *routine, u64 address, struct run *run);
