// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the functions that ran between a call and the frame that the stack shows below it, and left
 * by jumping. It follows the machine code, from the caller's binary into the callee's.
 */
#pragma once

#include "symbol/dso.h"

enum {
	LONGEST_TAIL_PATH = 8
};

struct code_place {
	struct dso *dso;
	u64 address;
};

struct tail_path {
	struct tail_hop {
		struct code_place place; /* of the jump, or else of the function's start */
		const char *import;	 /* its raw name, if it was called by PLT or GOT */
		bool is_elsewhere;	 /* in neither binary, so that `place` is the callee's */
	} hops[LONGEST_TAIL_PATH];	 /* innermost first */
	size_t count;
	const char *callee_import;
};

/*
 * Returns false if the call before @return_address does not tell where it led. Where several ways
 * lead on to @callee, the likeliest is given.
 */
bool tail_path__find(struct tail_path *path, struct code_place return_address,
		     struct code_place callee);
