// SPDX-License-Identifier: GPL-2.0-only
#include "code/path.h"

static bool runs_on(u8 kind)
{
	return kind < EFFECT_CALL || kind == EFFECT_BRANCH;
}

/* Whether the last jump to @start closes a loop that is free of other jumps. */
static bool starts_loop(const struct decoded_function *function, size_t start)
{
	size_t end = function->jump_sources[start].last;

	if (end < start || end - start >= PATH_BEFORE)
		return false;
	for (size_t at = start; at < end; at++)
		if (!runs_on(function->effects.items[at].kind) ||
		    function->jump_sources[at + 1].count)
			return false;
	return true;
}

/* Moves @at to the effect that ran before it; false if that can't be told. */
static bool step_back(const struct decoded_function *function, size_t *at, bool may_go_round)
{
	const struct jump_sources *sources = &function->jump_sources[*at];
	u8 above = *at ? function->effects.items[*at - 1].kind : EFFECT_CALL; /* as by a caller */

	if (!sources->count) {
		--*at;
		return runs_on(above);
	}

	bool has_one_way_in = sources->count == 1 && !function->has_computed_jump &&
			      (above == EFFECT_JUMP || above == EFFECT_STOP);

	if (!has_one_way_in && !(may_go_round && starts_loop(function, *at)))
		return false;
	*at = sources->last;
	return true;
}

bool code_path__find(struct code_path *path, const struct decoded_function *function, u64 address)
{
	const struct effect *before[PATH_BEFORE];
	size_t sampled, count = 0;
	bool may_go_round = true;

	if (!function->has_data_flow || !decoded_function__find(function, address, &sampled))
		return false;

	/* The previous iteration is only likely, so it is left out once there is an access. */
	for (size_t at = sampled; count < PATH_BEFORE && step_back(function, &at, may_go_round);) {
		const struct effect *effect = before[count++] = &function->effects.items[at];

		if (effect->loads || effect->stores || count >= SKID)
			may_go_round = false;
		if (at == sampled)
			break;
	}
	*path = (struct code_path){ .function = function, .done = count };
	path->follows_system_call = sampled && function->effects.items[sampled - 1].is_system_call;
	while (count)
		path->effects[path->count++] = before[--count];
	for (size_t at = sampled; at < MIN(function->effects.count, sampled + PATH_AFTER); at++) {
		path->effects[path->count++] = &function->effects.items[at];
		if (function->effects.items[at].kind >= EFFECT_CALL)
			break;
	}
	return true;
}
