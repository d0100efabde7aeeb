// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the instructions that a thread must have run just before a sample, and those that it runs
 * next.
 *
 * From the sampled instruction, the path goes backwards for as long as there is only one way to
 * have come, and forwards up to the first jump or call. In a short loop without branches, it goes
 * back into the previous iteration.
 *
 * A sample just after a barrier is most likely due to that, even if a jump leads there too. The
 * path then goes through the barrier, and names the jump as its *bypass*, which must be ruled out.
 *
 * A path can also be found for a caller of the sampled function. It then ends at the call.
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
	const struct effect *bypass; /* a branch to the sample that the path takes to be untaken */
	bool ends_in_call; /* which is under way, so that registers that it may change are lost */
};

/* Returns false if no instruction of @function starts at @address. The function outlives @path. */
bool code_path__find(struct code_path *path, const struct decoded_function *function, u64 address);

/* The same, for a function that is in the call before @return_address. */
bool code_path__find_to_call(struct code_path *path, const struct decoded_function *function,
			     u64 return_address);

/*
 * Whether the stores of the function's caller may still be under way when @effect runs. It must be
 * a short way from the function's entry, with no barrier or call between, and in no loop.
 */
bool decoded_function__follows_entry(const struct decoded_function *function,
				     const struct effect *effect);

/* Whether @access is in a short loop without other branches, and has the same address each time. */
bool decoded_function__repeats_access(const struct decoded_function *function,
				      const struct effect *access);
