// SPDX-License-Identifier: GPL-2.0-only
#include "code/path.h"

static bool runs_on(u8 kind)
{
	return kind < EFFECT_CALL || kind == EFFECT_BRANCH;
}

/* Into which loops a path goes back from their first instruction. */
enum loop_rule {
	LOOPS_NONE,
	LOOPS_SIMPLE, /* short, and free of other jumps */
	LOOPS_ALL,
};

static bool starts_loop(const struct decoded_function *function, size_t start, enum loop_rule rule)
{
	size_t end = function->jump_sources[start].last;

	if (rule != LOOPS_SIMPLE)
		return rule == LOOPS_ALL && end >= start;
	if (end < start || end - start >= PATH_BEFORE)
		return false;
	for (size_t at = start; at < end; at++)
		if (!runs_on(function->effects.items[at].kind) ||
		    function->jump_sources[at + 1].count)
			return false;
	return true;
}

/* Moves @at to the effect that ran before it; false if that can't be told. */
static bool step_back(const struct decoded_function *function, size_t *at, enum loop_rule loops)
{
	const struct jump_sources *sources = &function->jump_sources[*at];
	u8 above = *at ? function->effects.items[*at - 1].kind : EFFECT_CALL; /* as by a caller */

	if (!sources->count) {
		--*at;
		return runs_on(above);
	}

	bool has_one_way_in = sources->count == 1 && !function->has_computed_jump &&
			      (above == EFFECT_JUMP || above == EFFECT_STOP);

	if (!has_one_way_in && !starts_loop(function, *at, loops))
		return false;
	*at = sources->last;
	return true;
}

/* Starts @path with the effects that ran before the one at @next. */
static void add_past(struct code_path *path, const struct decoded_function *function, size_t next,
		     enum loop_rule loops, bool falls_through)
{
	const struct effect *before[PATH_BEFORE];
	size_t count = 0;

	if (falls_through)
		before[count++] = &function->effects.items[next - 1];

	/* The previous iteration is only likely, so it is left out once there is an access. */
	for (size_t at = next - count; count < PATH_BEFORE && step_back(function, &at, loops);) {
		const struct effect *effect = before[count++] = &function->effects.items[at];

		if (loops == LOOPS_SIMPLE && (effect->loads || effect->stores || count >= SKID))
			loops = LOOPS_NONE;
		if (at == next)
			break;
	}
	*path = (struct code_path){ .function = function, .done = count };
	while (count)
		path->effects[path->count++] = before[--count];
}

static bool follows_barrier(const struct code_path *path)
{
	for (size_t at = path->done - MIN(path->done, (size_t)SKID); at < path->done; at++)
		if (effect__is_barrier(path->effects[at]))
			return true;
	return false;
}

/* A jump that follows a barrier of its own takes the samples of that way, and leaves few here. */
static void go_through_barrier(struct code_path *path, const struct decoded_function *function,
			       size_t sampled)
{
	const struct jump_sources *sources = &function->jump_sources[sampled];
	const struct effect *jump = &function->effects.items[sources->last];

	add_past(path, function, sampled, LOOPS_ALL, true);
	if (sources->count > 1)
		path->bypass = &function->effects.items[sampled - 1]; /* which nothing rules out */
	else if (jump->kind != EFFECT_JUMP || !sources->last || !effect__is_barrier(jump - 1))
		path->bypass = jump;
}

bool code_path__find(struct code_path *path, const struct decoded_function *function, u64 address)
{
	size_t sampled;

	if (!function->has_data_flow || !decoded_function__find(function, address, &sampled))
		return false;

	/* A barrier at the top of a loop waits for the stores at its bottom. */
	add_past(path, function, sampled, LOOPS_SIMPLE, false);
	if (follows_barrier(path))
		add_past(path, function, sampled, LOOPS_ALL, false);
	else if (sampled && effect__is_barrier(&function->effects.items[sampled - 1]))
		go_through_barrier(path, function, sampled);
	path->follows_system_call = sampled && function->effects.items[sampled - 1].is_system_call;
	for (size_t at = sampled; at < MIN(function->effects.count, sampled + PATH_AFTER); at++) {
		path->effects[path->count++] = &function->effects.items[at];
		if (function->effects.items[at].kind >= EFFECT_CALL)
			break;
	}
	return true;
}

bool code_path__find_to_call(struct code_path *path, const struct decoded_function *function,
			     u64 return_address)
{
	size_t after = decoded_function__first_from(function, return_address);

	if (!function->has_data_flow || !after ||
	    function->effects.items[after - 1].kind != EFFECT_CALL)
		return false;
	add_past(path, function, after - 1, LOOPS_ALL, false);
	path->effects[path->count++] = &function->effects.items[after - 1];
	path->ends_in_call = true;
	return true;
}

/*
 * Whether the effect at @goal can run within @most steps of that at @from, which counts as done.
 * With @is_direct, the way must lead past no barrier and no call.
 */
static bool leads_to(const struct decoded_function *function, size_t from, size_t goal, size_t most,
		     bool is_direct)
{
	AUTO_FREE u32 *steps = xcalloc(function->effects.count, sizeof(*steps));
	AUTO_VECTOR(size_t) queue = { 0 };

	vector__push(&queue, from);
	for (size_t head = 0; head < queue.count && steps[queue.items[head]] < most; head++) {
		size_t at = queue.items[head], next[2], count = 0;
		const struct effect *effect = &function->effects.items[at];

		if (is_direct && (effect__is_barrier(effect) || effect->kind == EFFECT_CALL))
			continue;
		count += decoded_function__find_target(function, effect, &next[count]);
		if (effect__falls_through(effect) && at + 1 < function->effects.count)
			next[count++] = at + 1;
		while (count--) {
			if (next[count] == goal)
				return true;
			if (!steps[next[count]]) {
				steps[next[count]] = steps[at] + 1;
				vector__push(&queue, next[count]);
			}
		}
	}
	return false;
}

bool decoded_function__follows_entry(const struct decoded_function *function,
				     const struct effect *effect)
{
	size_t at = (size_t)(effect - function->effects.items);

	return (!at || leads_to(function, 0, at, PATH_LENGTH, true)) &&
	       !leads_to(function, at, at, SIZE_MAX, false);
}

static bool depends_on(const struct effect *effect, u32 registers)
{
	return effect->base == REGISTER_OTHER || effect->index == REGISTER_OTHER ||
	       (register__bit(effect->base) | register__bit(effect->index)) & registers;
}

/*
 * What is loaded from a fixed address is taken to be fixed too, unless it is in a frame that
 * changes.
 */
bool decoded_function__repeats_access(const struct decoded_function *function,
				      const struct effect *access)
{
	const struct effect *effects = function->effects.items;
	size_t start = (size_t)(access - effects);
	u32 varying = 0, stored_bases = 0;

	while (start && !function->jump_sources[start].count)
		start--;
	if (!function->jump_sources[start].count || !starts_loop(function, start, LOOPS_SIMPLE) ||
	    access > &effects[function->jump_sources[start].last])
		return false;
	for (size_t at = start; at <= function->jump_sources[start].last; at++) {
		varying |= effect__written_registers(&effects[at]);
		stored_bases |= effects[at].stores ? register__bit(effects[at].base) : 0;
	}
	stored_bases &=
		register__bit(function->architecture->stack_pointer) |
		(function->has_frame_pointer ? register__bit(function->architecture->frame_pointer)
					     : 0);
	for (const struct effect *effect = &effects[start]; effect < access; effect++) {
		bool has_result = effect->kind == EFFECT_SUM || effect->kind == EFFECT_LOAD;

		if (depends_on(effect, varying | (effect->loads ? stored_bases : 0)) ||
		    (!has_result && (effect->operands & varying || effect->operands == UINT32_MAX)))
			varying |= effect__written_registers(effect);
		else
			varying &= ~effect__written_registers(effect);
	}
	return !depends_on(access, varying);
}
