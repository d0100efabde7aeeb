// SPDX-License-Identifier: GPL-2.0-only
#include "code/spin_loops.h"

#include "code/function.h"

enum {
	LONGEST_HINTED_LOOP = 48, /* effects */
	LONGEST_POLLING_LOOP = 10,
	LARGEST_FUNCTION = 1 << 17,
};

static u32 registers_written(const struct effect *effect)
{
	bool has_result = effect->kind == EFFECT_SUM || effect->kind == EFFECT_LOAD;

	return effect->clobbered | (has_result ? register__bit(effect->data) : 0);
}

static bool is_in_frame(const struct decoded_function *function, const struct effect *effect)
{
	return effect->base == function->architecture->stack_pointer ||
	       (function->has_frame_pointer &&
		effect->base == function->architecture->frame_pointer);
}

/* A loop with the hint may also take a lock and do the work, which shows in its stores. */
static bool has_hint_and_no_work(const struct decoded_function *function, size_t first, size_t last)
{
	bool has_hint = false;

	for (size_t at = first; at <= last; at++) {
		const struct effect *effect = &function->effects.items[at];

		if (effect->stores && !effect->is_atomic && !is_in_frame(function, effect))
			return false;
		has_hint |= effect->is_spin_hint;
	}
	return has_hint;
}

/* Nothing in the loop changes from one iteration to the next, unless another thread changes it. */
static bool only_polls(const struct decoded_function *function, size_t first, size_t last)
{
	u32 written = 0;
	u32 from_shared = 0; /* registers whose value depends on what was read */
	bool reads_shared = false, can_leave = false;

	for (size_t at = first; at <= last; at++) {
		const struct effect *effect = &function->effects.items[at];
		u32 sources = register__bit(effect->base) | register__bit(effect->index);
		bool is_access = effect->loads || effect->stores;

		if (effect->kind == EFFECT_CALL || effect->kind == EFFECT_STOP ||
		    (effect->stores && !effect->is_atomic) ||
		    (!is_access && effect->kind == EFFECT_SUM &&
		     sources & register__bit(effect->data) && !(sources & from_shared)))
			return false;
		can_leave |= effect->kind == EFFECT_BRANCH;
		written |= registers_written(effect);
		if (!is_access || is_in_frame(function, effect))
			continue;
		reads_shared = true;
		from_shared |= registers_written(effect);
	}
	for (size_t at = first; at <= last; at++) {
		const struct effect *effect = &function->effects.items[at];

		/* An address that changes walks through data. Other results may be counters. */
		if ((effect->loads &&
		     (register__bit(effect->base) | register__bit(effect->index)) & written) ||
		    (effect->kind == EFFECT_JUMP && !effect->target) ||
		    (effect->kind == EFFECT_OTHER && effect->clobbered & ~from_shared))
			return false;
	}
	return reads_shared && can_leave;
}

static void find_poll(const struct decoded_function *function, size_t first, size_t last,
		      u64 *after)
{
	for (size_t at = first; at < last; at++) {
		const struct effect *effect = &function->effects.items[at];

		if (!effect->loads || is_in_frame(function, effect))
			continue;
		*after = function->effects
				 .items[MIN(decoded_function__first_from(function,
									 effect->address + 1),
					    last)]
				 .address;
		return;
	}
}

bool binary__spins_at(struct binary *binary, u64 address, u64 *after_poll)
{
	AUTO_DECODED_FUNCTION function = { 0 };
	struct symbol bounds;
	size_t sampled, first;

	if (binary__function_around(binary, address, &bounds) &&
	    bounds.end - bounds.start <= LARGEST_FUNCTION)
		decoded_function__read(&function, binary, &bounds);
	if (!function.has_data_flow || !decoded_function__find(&function, address, &sampled))
		return false;

	/* A sample lands just after the instruction that took the time. */
	bool follows_hint = sampled && function.effects.items[sampled - 1].is_spin_hint;

	*after_poll = address;
	for (size_t last = sampled;
	     last < MIN(function.effects.count, sampled + LONGEST_HINTED_LOOP); last++) {
		if (!decoded_function__find_target(&function, &function.effects.items[last],
						   &first) ||
		    first > sampled || last - first >= LONGEST_HINTED_LOOP)
			continue;
		find_poll(&function, first, last, after_poll);
		return follows_hint || has_hint_and_no_work(&function, first, last) ||
		       (last - first < LONGEST_POLLING_LOOP && only_polls(&function, first, last));
	}
	return follows_hint;
}
