// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the instructions that a thread must have run just before a sample, and those that it runs
 * next.
 *
 * From the sampled instruction, the path goes backwards for as long as there is only one way to
 * have come, and forwards up to the first jump or call. In a short loop without branches, it goes
 * back into the previous iteration.
 */
#pragma once

#include "code/function.h"

enum {
	PATH_BEFORE = 32, /* effects */
	PATH_AFTER = 16,
	PATH_LENGTH = PATH_BEFORE + PATH_AFTER,
	SKID = 4, /* a sample lands within this many instructions of the one that stalled */
};

struct code_path {
	const struct decoded_function *function;
	const struct effect *effects[PATH_LENGTH]; /* in the order in which they run */
	size_t count;
	size_t done; /* how many had run at the sample */
	bool follows_system_call;
};

/* Returns false if no instruction of @function starts at @address. The function outlives @path. */
bool code_path__find(struct code_path *path, const struct decoded_function *function, u64 address);
