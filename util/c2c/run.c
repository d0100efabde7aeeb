// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/run.h"

/* The jumps and branches that lead to an effect. */
struct arrivals {
	u32 count;
	u32 last; /* the position of the last of them */
};

static bool find_effect(const struct routine *routine, u64 address, size_t *at)
{
	const effect_list *effects = &routine->effects;

	*at = PARTITION_POINT(i, effects->count, effects->items[i].address < address);
	return *at < effects->count && effects->items[*at].address == address;
}

static void count_arrivals(struct routine *routine)
{
	for (size_t at = 0, target; at < routine->effects.count; at++) {
		const struct effect *effect = &routine->effects.items[at];

		if (effect->kind != EFFECT_JUMP && effect->kind != EFFECT_BRANCH)
			continue;
		if (!effect->target) {
			routine->has_computed_jump = true;
		} else if (find_effect(routine, effect->target, &target)) {
			routine->arrivals[target].count++;
			routine->arrivals[target].last = (u32)at;
		}
	}
}

/* A frame pointer is saved and then set, before the stack grows by more than that saving. */
static bool sets_frame_pointer(const struct routine *routine)
{
	u8 stack = routine->architecture->stack_pointer,
	   frame = routine->architecture->frame_pointer;
	bool is_saved = false;
	size_t growths = 0;

	vector__for_each(effect, &routine->effects) {
		if (effect->kind == EFFECT_STORE && effect->data == frame && effect->base == stack)
			is_saved = true;
		else if (is_saved && effect->kind == EFFECT_SUM && effect->data == stack)
			growths++;
		else if (is_saved && effect->kind == EFFECT_SUM && effect->data == frame)
			return growths <= 1 && (effect->base == stack || effect->index == stack);
	}
	return false;
}

void routine__init(struct routine *routine, const struct machine_code *code)
{
	*routine = (struct routine){ .architecture = architecture__of(code) };
	if (!routine->architecture)
		return;
	routine->architecture->decode(code, &routine->effects);
	routine->arrivals = xcalloc(routine->effects.count + 1, sizeof(*routine->arrivals));
	count_arrivals(routine);
	routine->has_frame_pointer = sets_frame_pointer(routine);
}

void routine__exit(struct routine *routine)
{
	vector__exit(&routine->effects);
	free(routine->arrivals);
}

static bool runs_on(u8 kind)
{
	return kind < EFFECT_CALL || kind == EFFECT_BRANCH;
}

/* Whether the last jump to @start closes a loop that is one straight run. */
static bool starts_loop(const struct routine *routine, size_t start)
{
	size_t end = routine->arrivals[start].last;

	if (end < start || end - start >= RUN_BEFORE)
		return false;
	for (size_t at = start; at < end; at++)
		if (!runs_on(routine->effects.items[at].kind) || routine->arrivals[at + 1].count)
			return false;
	return true;
}

/* Moves @at to the effect that ran before it; false if that can't be told. */
static bool step_back(const struct routine *routine, size_t *at, bool may_go_round)
{
	const struct arrivals *arrivals = &routine->arrivals[*at];
	u8 above = *at ? routine->effects.items[*at - 1].kind : EFFECT_CALL; /* as by a caller */

	if (!arrivals->count) {
		--*at;
		return runs_on(above);
	}

	bool has_one_way_in = arrivals->count == 1 && !routine->has_computed_jump &&
			      (above == EFFECT_JUMP || above == EFFECT_STOP);

	if (!has_one_way_in && !(may_go_round && starts_loop(routine, *at)))
		return false;
	*at = arrivals->last;
	return true;
}

bool routine__run_at(const struct routine *routine, u64 address, struct run *run)
{
	const struct effect *before[RUN_BEFORE];
	size_t sampled, count = 0;
	bool may_go_round = true;

	if (!find_effect(routine, address, &sampled))
		return false;

	/* The turn before is only likely, so it is left alone once there is an access to blame. */
	for (size_t at = sampled; count < RUN_BEFORE && step_back(routine, &at, may_go_round);) {
		const struct effect *effect = before[count++] = &routine->effects.items[at];

		if (effect->loads || effect->stores || count >= SKID)
			may_go_round = false;
		if (at == sampled)
			break;
	}
	*run = (struct run){ .routine = routine, .done = count };
	run->follows_system_call = sampled && routine->effects.items[sampled - 1].is_system_call;
	while (count)
		run->effects[run->count++] = before[--count];
	for (size_t at = sampled; at < MIN(routine->effects.count, sampled + RUN_AFTER); at++) {
		run->effects[run->count++] = &routine->effects.items[at];
		if (routine->effects.items[at].kind >= EFFECT_CALL)
			break;
	}
	return true;
}
