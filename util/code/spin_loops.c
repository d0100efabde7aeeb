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

static bool spins_at(const struct decoded_function *function, size_t sampled, u64 *after_poll)
{
	/* A sample lands just after the instruction that took the time. */
	bool follows_hint = sampled && function->effects.items[sampled - 1].is_spin_hint;
	size_t first;

	*after_poll = function->effects.items[sampled].address;
	for (size_t last = sampled;
	     last < MIN(function->effects.count, sampled + LONGEST_HINTED_LOOP); last++) {
		const struct effect *jump = &function->effects.items[last];

		if (jump->target > *after_poll ||
		    !decoded_function__find_target(function, jump, &first) ||
		    last - first >= LONGEST_HINTED_LOOP)
			continue;
		find_poll(function, first, last, after_poll);
		return follows_hint || has_hint_and_no_work(function, first, last) ||
		       (last - first < LONGEST_POLLING_LOOP && only_polls(function, first, last));
	}
	return follows_hint;
}

static void add_function(struct spin_loops *loops, struct binary *binary,
			 const struct symbol *bounds)
{
	AUTO_DECODED_FUNCTION function = { 0 };
	u64 after_poll;

	decoded_function__read(&function, binary, bounds);
	for (size_t at = 0; function.has_data_flow && at < function.effects.count; at++) {
		u64 address = function.effects.items[at].address;

		if ((!at || function.effects.items[at - 1].address != address) &&
		    spins_at(&function, at, &after_poll))
			*address_by_address__at(&loops->polls,
						(struct binary_address){ binary, address }) =
				after_poll;
	}
}

bool spin_loops__have(struct spin_loops *loops, struct binary *binary, u64 address, u64 *after_poll)
{
	struct symbol bounds;
	bool is_new;

	if (!binary__function_around(binary, address, &bounds) ||
	    bounds.end - bounds.start > LARGEST_FUNCTION)
		return false;
	address_by_address__claim(&loops->functions,
				  (struct binary_address){ binary, bounds.start }, &is_new);
	if (is_new)
		add_function(loops, binary, &bounds);

	const u64 *poll =
		address_by_address__find(&loops->polls, (struct binary_address){ binary, address });

	*after_poll = poll ? *poll : address;
	return poll;
}

void spin_loops__exit(struct spin_loops *loops)
{
	address_by_address__exit(&loops->functions);
	address_by_address__exit(&loops->polls);
}
