// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes one function of a binary into effects (see arch/effect.h), and links the jumps inside it
 * to their targets. Every analysis of machine code starts from this.
 *
 *	AUTO_DECODED_FUNCTION function = { 0 };
 *
 *	decoded_function__read(&function, binary, symbol);
 *	vector__for_each(effect, &function.effects)
 *		...
 */
#pragma once

#include "arch/architecture.h"
#include "symbol/binary.h"

/* The jumps and conditional branches that lead to one effect. */
struct jump_sources {
	u32 count;
	u32 last; /* the position of the last of them */
};

/* All zeros is a function that could not be read or decoded, and has no effects. */
struct decoded_function {
	const struct architecture *architecture;
	effect_list effects;		   /* by ascending address */
	struct jump_sources *jump_sources; /* one for each effect */
	bool has_data_flow;		   /* else only the jumps and calls are right */
	bool has_frame_pointer;
	bool has_computed_jump; /* as for a switch, so any effect may be a target */
};

#define AUTO_DECODED_FUNCTION GUARD(decoded_function__exit) struct decoded_function

void decoded_function__init(struct decoded_function *function, const struct machine_code *code);

/* Reads and decodes the code from the start to the end of @symbol, which needs no name. */
void decoded_function__read(struct decoded_function *function, struct binary *binary,
			    const struct symbol *symbol);
void decoded_function__exit(struct decoded_function *function);

/* Returns the position of the first effect at or after @address, or the number of effects. */
size_t decoded_function__first_from(const struct decoded_function *function, u64 address);

/* Finds the first effect of the instruction that starts at @address. */
bool decoded_function__find(const struct decoded_function *function, u64 address, size_t *at);

/* Finds the effect that @jump leads to. Returns false unless it is a jump within the function. */
bool decoded_function__find_target(const struct decoded_function *function,
				   const struct effect *jump, size_t *at);
