// SPDX-License-Identifier: GPL-2.0-only
#include "code/spin_loops.h"

#include "code/function.h"
#include "data/c2c_events.h"

enum {
	LONGEST_HINTED_LOOP = 48, /* effects */
	LONGEST_POLLING_LOOP = 10,
	LARGEST_FUNCTION = 1 << 17,
};

/* The positions of a loop's first effect, and of its jump back there. */
struct loop {
	size_t first, last;
};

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
		written |= effect__written_registers(effect);
		if (!is_access || is_in_frame(function, effect))
			continue;
		reads_shared = true;
		from_shared |= effect__written_registers(effect);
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

/* Finds the innermost short loop around the effect at @sampled. */
static bool find_loop(const struct decoded_function *function, size_t sampled, struct loop *loop)
{
	size_t end = MIN(function->effects.count, sampled + LONGEST_HINTED_LOOP);

	for (loop->last = sampled; loop->last < end; loop->last++) {
		const struct effect *jump = &function->effects.items[loop->last];

		if (jump->target <= function->effects.items[sampled].address &&
		    decoded_function__find_target(function, jump, &loop->first) &&
		    loop->last - loop->first < LONGEST_HINTED_LOOP)
			return true;
	}
	return false;
}

/* Whether a path within the loop leads from @at to @goal. @seen has a bit for each effect. */
static bool leads_to(const struct decoded_function *function, struct loop loop, size_t at,
		     size_t goal, u64 *seen)
{
	for (; at >= loop.first && at <= loop.last && !(*seen >> (at - loop.first) & 1); at++) {
		const struct effect *effect = &function->effects.items[at];
		size_t target;

		*seen |= 1ULL << (at - loop.first);
		if (at == goal || (decoded_function__find_target(function, effect, &target) &&
				   leads_to(function, loop, target, goal, seen)))
			return true;
		if (!effect__falls_through(effect))
			break;
	}
	return false;
}

/* Ranks one way out of the branch on an attempt's result. The higher way is that of a failure. */
static int rank_as_retry(const struct decoded_function *function, struct loop loop, size_t at,
			 size_t attempt)
{
	if (!leads_to(function, loop, at, attempt, &(u64){ 0 }))
		return 0;
	for (; at < loop.last && !effect__is_jump(&function->effects.items[at]); at++) {
		if (function->effects.items[at].is_spin_hint)
			return 2;
	}
	return 1;
}

/* Gives @point its check, if it lies between an atomic attempt and the branch on the result. */
static void add_check(struct spin_point *point, struct binary *binary,
		      const struct decoded_function *function, struct loop loop, size_t sampled)
{
	const struct effect *effects = function->effects.items;
	size_t start = sampled, branch = sampled, target;

	while (start > loop.first && !effects[start - 1].is_atomic &&
	       !effect__is_jump(&effects[start - 1]))
		start--;
	while (branch < loop.last && !effects[branch].is_atomic &&
	       !effect__is_jump(&effects[branch]))
		branch++;
	if (start == loop.first || !effects[start - 1].is_atomic ||
	    effects[branch].kind != EFFECT_BRANCH || branch + 1 == function->effects.count)
		return;

	int if_not_taken = rank_as_retry(function, loop, branch + 1, start - 1);
	int if_taken = decoded_function__find_target(function, &effects[branch], &target)
			       ? rank_as_retry(function, loop, target, start - 1)
			       : 0;
	const struct symbol bounds = { .start = effects[sampled].address,
				       .end = effects[branch + 1].address };

	point->retries_if_taken = if_taken > if_not_taken;
	if (if_taken != if_not_taken)
		error__free(binary__read_code(binary, &bounds, &point->check));
}

static bool spins_at(struct spin_point *point, struct binary *binary,
		     const struct decoded_function *function, size_t sampled)
{
	/* A sample lands just after the instruction that took the time. */
	bool follows_hint = sampled && function->effects.items[sampled - 1].is_spin_hint;
	struct loop loop;

	*point = (struct spin_point){ function->effects.items[sampled].address,
				      .evidence = SPIN_WAITS };
	if (!function->has_data_flow || !find_loop(function, sampled, &loop))
		return follows_hint;
	find_poll(function, loop.first, loop.last, &point->after_poll);
	if (follows_hint)
		return true;
	if (has_hint_and_no_work(function, loop.first, loop.last))
		point->evidence = SPIN_MAY_PASS;
	else if (loop.last - loop.first < LONGEST_POLLING_LOOP &&
		 only_polls(function, loop.first, loop.last))
		point->evidence = SPIN_POLLS;
	else
		return false;

	/* The way out may lie in the midst of the loop's code, as a return does. */
	if (!leads_to(function, loop, sampled, loop.last, &(u64){ 0 }))
		return false;
	add_check(point, binary, function, loop, sampled);
	return true;
}

static void add_function(struct spin_loops *loops, struct binary *binary,
			 const struct symbol *bounds)
{
	AUTO_DECODED_FUNCTION function = { 0 };
	struct spin_point point;

	decoded_function__read(&function, binary, bounds);
	for (size_t at = 0; at < function.effects.count; at++) {
		const struct binary_address key = { binary, function.effects.items[at].address };

		/* The effects of one instruction share its address, and functions may overlap. */
		if ((at && function.effects.items[at - 1].address == key.address) ||
		    spin_points__find(&loops->points, key) ||
		    !spins_at(&point, binary, &function, at))
			continue;

		struct spin_point *kept = xmalloc(sizeof(*kept));

		*kept = point;
		*spin_points__at(&loops->points, key) = kept;
	}
}

const struct spin_point *spin_loops__find(struct spin_loops *loops, struct binary *binary,
					  u64 address)
{
	struct symbol bounds;
	bool is_new;

	if (!binary__function_around(binary, address, &bounds) ||
	    bounds.end - bounds.start > LARGEST_FUNCTION)
		return NULL;
	decoded_starts__claim(&loops->functions, (struct binary_address){ binary, bounds.start },
			      &is_new);
	if (is_new)
		add_function(loops, binary, &bounds);

	struct spin_point *const *point =
		spin_points__find(&loops->points, (struct binary_address){ binary, address });

	return point ? *point : NULL;
}

void spin_loops__exit(struct spin_loops *loops)
{
	map__for_each(entry, &loops->points) {
		machine_code__exit(&entry->value->check);
		free(entry->value);
	}
	decoded_starts__exit(&loops->functions);
	spin_points__exit(&loops->points);
}

/* The flags always have some bit set, unless the recorder has redacted them. */
static struct register_values read_registers(const struct architecture *architecture,
					     const struct sample_registers *sampled)
{
	struct register_values values = { .known = 0 };

	for (u8 number = 0; number < architecture->register_count; number++) {
		u64 *value = &values.general[number];

		if (sample_registers__get(sampled, architecture->perf_numbers[number], value) &&
		    *value != REDACTED_WORD)
			values.known |= register__bit(number);
	}
	values.knows_flags =
		architecture->perf_flags &&
		sample_registers__get(sampled, architecture->perf_flags, &values.flags) &&
		values.flags && values.flags != REDACTED_WORD;
	return values;
}

enum spin_evidence spin_point__judge(const struct spin_point *point,
				     const struct sample_registers *sampled)
{
	const struct architecture *architecture = architecture__of_machine(point->check.machine);

	if (!point->check.bytes.length || !architecture || !architecture->run_to_branch)
		return point->evidence;

	struct register_values values = read_registers(architecture, sampled);
	enum branch_outcome outcome = architecture->run_to_branch(&point->check, &values);

	if (outcome == BRANCH_UNKNOWN)
		return point->evidence;
	return (outcome == BRANCH_TAKEN) == point->retries_if_taken ? SPIN_WAITS : SPIN_SUCCEEDS;
}
