// SPDX-License-Identifier: GPL-2.0-only
#include "code/pointer_flow.h"

#include "code/locals.h"

enum {
	WORD = sizeof(u64),
	SLOT_COUNT = 32,
	ESCAPED_BYTES = 64, /* that a callee is taken to write, given an address in the frame */
	LARGEST_FUNCTION = 1 << 17,
	LONGEST_WAY_OF_RESULT = 24, /* effects, from a call to where its result is kept */
	MOST_HINTS = 1 << 21,
	MOST_WORK = 1 << 24, /* effects, hints and locals that the pass looks at */
};

/* A word of the frame. One whose value has no root is free. */
struct frame_word {
	u64 offset;
	struct value value;
};

struct flow_state {
	struct value registers[REGISTER_COUNT];
	struct frame_word slots[SLOT_COUNT];
};

/* What DWARF says of a register. */
struct register_hint {
	struct value value;
	u8 number;
};

/* What is kept beside each effect. */
struct flow_point {
	VECTOR(struct register_hint) hints;
	struct flow_state *entry; /* of a block that has been reached */
	bool starts_block, is_pending;
};

struct pointer_flow {
	struct decoded_function function;
	struct pointees pointees;
	struct flow_point *points;
	local_list locals;
	size_t work;
};

static struct value register_value(const struct flow_state *state, u8 number)
{
	if (number < REGISTER_COUNT)
		return state->registers[number];
	return number == REGISTER_NONE ? (struct value){ 0 } : VALUE_UNKNOWN;
}

static bool is_in_frame(struct value value)
{
	return value.root == ROOT_FRAME && !value.stride;
}

/* The largest variable in scope at @address that holds the byte at @offset in the frame. */
static bool find_local(struct pointer_flow *flow, const struct flow_state *state, u64 address,
		       u64 offset, struct data_place *place)
{
	u64 largest = 0;

	vector__for_each(local, &flow->locals) {
		if (!local->is_in_memory || address < local->start || address >= local->end)
			continue;

		struct value base = local->base == REGISTER_FRAME
					    ? (struct value){ .root = ROOT_FRAME }
					    : register_value(state, local->base);
		u64 within = offset - base.offset - local->displacement;
		u64 size = is_in_frame(base) && (s64)within >= 0
				   ? data_type__size(&local->place.type)
				   : 0;

		if (within < size && size > largest) {
			largest = size;
			*place = (struct data_place){ local->place.type, within, NULL,
						      local->place.alias };
		}
	}
	flow->work += flow->locals.count / 16;
	return largest;
}

static struct value slot_value(const struct flow_state *state, u64 offset)
{
	for (size_t i = 0; i < SLOT_COUNT; i++)
		if (state->slots[i].value.root && state->slots[i].offset == offset)
			return state->slots[i].value;
	return VALUE_UNKNOWN;
}

static void forget_slots(struct flow_state *state, u64 offset, u64 size)
{
	for (size_t i = 0; i < SLOT_COUNT; i++)
		if (state->slots[i].offset + WORD - 1 - offset < size + WORD - 1)
			state->slots[i].value = VALUE_UNKNOWN;
}

static void store(struct flow_state *state, const struct effect *effect, u64 offset)
{
	forget_slots(state, offset, effect->size);
	if (effect->kind != EFFECT_STORE || effect->size != WORD)
		return;
	for (size_t i = 0; i < SLOT_COUNT; i++) {
		if (!state->slots[i].value.root) {
			state->slots[i] =
				(struct frame_word){ offset, register_value(state, effect->data) };
			return;
		}
	}
}

static struct value load(struct pointer_flow *flow, const struct flow_state *state,
			 const struct effect *effect, struct value from)
{
	struct pointees *pointees = &flow->pointees;
	struct pointee pointee;

	if (!is_in_frame(from))
		return pointees__resolve(pointees, from, &pointee)
			       ? pointees__read(pointees, &pointee.place)
			       : VALUE_UNKNOWN;

	struct value spilled = slot_value(state, from.offset);

	if (!find_local(flow, state, effect->address, from.offset, &pointee.place))
		return spilled;
	return pointees__better(pointees, spilled, pointees__read(pointees, &pointee.place));
}

static struct value call(struct pointer_flow *flow, struct flow_state *state, u64 target)
{
	const struct architecture *architecture = flow->function.architecture;
	struct debug_info *info = binary__debug_info(flow->pointees.statics->binary);
	Dwarf_Die function = code_scope__entry(debug_info__function_at(info, target));
	struct data_place result = { 0 };

	for (size_t i = 0; i < architecture->argument_count; i++) {
		struct value argument = state->registers[architecture->arguments[i]];

		if (is_in_frame(argument))
			forget_slots(state, argument.offset, ESCAPED_BYTES);
	}

	/* A class may be returned in memory, whatever its size. */
	if (!function.addr || !data_type__of(&function, &result.type) ||
	    !data_type__is_pointer(&result.type))
		return VALUE_UNKNOWN;
	return pointees__read(&flow->pointees, &result);
}

static void take_hints(struct pointer_flow *flow, struct flow_state *state, size_t at)
{
	vector__for_each(hint, &flow->points[at].hints) {
		struct value *value = &state->registers[hint->number];

		if (value->root != hint->value.root)
			*value = pointees__better(&flow->pointees, *value, hint->value);
		else if (!value->alias)
			value->alias = hint->value.alias;
	}
	flow->work += 1 + flow->points[at].hints.count;
}

/* Gives an unknown its identity when it is first used, so that x * 4 + x is seen to be x * 5. */
static struct value use_register(struct flow_state *state, u8 number, size_t at)
{
	if (number < REGISTER_COUNT && state->registers[number].stride &&
	    !state->registers[number].unknown)
		state->registers[number].unknown = (u32)(at + 1) * REGISTER_COUNT + number;
	return register_value(state, number);
}

static struct value sum_of(struct flow_state *state, const struct effect *effect, size_t at)
{
	struct value base = use_register(state, effect->base, at);
	struct value index = value__scale(use_register(state, effect->index, at), effect->scale);

	return value__add(value__add(base, index),
			  (struct value){ .offset = effect->displacement });
}

static void apply(struct pointer_flow *flow, struct flow_state *state, size_t at)
{
	const struct effect *effect = &flow->function.effects.items[at];
	struct value sum = sum_of(state, effect, at), result = VALUE_UNKNOWN;
	u32 clobbered = effect->clobbered;
	u8 written = REGISTER_NONE;

	if (effect->stores && is_in_frame(sum))
		store(state, effect, sum.offset);
	if (effect->kind == EFFECT_SUM) {
		written = effect->data;
		if (effect->size == WORD || !sum.root)
			result = sum;
	} else if (effect->kind == EFFECT_LOAD) {
		written = effect->data;
		if (effect->size == WORD)
			result = load(flow, state, effect, sum);
	} else if (effect->kind == EFFECT_CALL) {
		written = flow->function.architecture->result;
		clobbered |= flow->function.architecture->call_clobbered;
		result = call(flow, state, effect->target);
	}
	for (; clobbered; clobbered &= clobbered - 1)
		state->registers[__builtin_ctz(clobbered)] = VALUE_UNKNOWN;
	if (written < REGISTER_COUNT)
		state->registers[written] = result;
}

static bool weaken(struct value *value, struct value other)
{
	struct value old = *value;

	*value = value__either(old, other);
	return !value__equals(old, *value);
}

static void reach(struct pointer_flow *flow, const struct flow_state *from, size_t at)
{
	struct flow_point *point = &flow->points[at];
	struct flow_state state = *from;

	take_hints(flow, &state, at);
	flow->work += REGISTER_COUNT;
	if (!point->entry) {
		point->entry = xmalloc(sizeof(state));
		*point->entry = state;
		point->is_pending = true;
		return;
	}
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		point->is_pending |= weaken(&point->entry->registers[i], state.registers[i]);
	for (struct frame_word *slot = point->entry->slots; slot < point->entry->slots + SLOT_COUNT;
	     slot++)
		if (slot->value.root)
			point->is_pending |= weaken(&slot->value, slot_value(&state, slot->offset));
}

/* Jump tables are not read: a computed jump may lead to any block that nothing else leads to. */
static void reach_cases(struct pointer_flow *flow, const struct flow_state *state)
{
	for (size_t at = 1; at < flow->function.effects.count; at++)
		if (!effect__falls_through(&flow->function.effects.items[at - 1]) &&
		    !flow->function.jump_sources[at].count)
			reach(flow, state, at);
	flow->work += flow->function.effects.count / 16;
}

static void run_block(struct pointer_flow *flow, size_t at)
{
	struct flow_state state = *flow->points[at].entry;
	size_t target;

	for (;; at++) {
		const struct effect *effect = &flow->function.effects.items[at];

		take_hints(flow, &state, at);
		apply(flow, &state, at);
		if (decoded_function__find_target(&flow->function, effect, &target))
			reach(flow, &state, target);

		/* A jump with the frame taken down is a tail call. */
		if (effect->kind == EFFECT_JUMP && !effect->target &&
		    state.registers[flow->function.architecture->stack_pointer].offset !=
			    -(u64)flow->function.architecture->pushed_by_call)
			reach_cases(flow, &state);
		if (!effect__falls_through(effect) || at + 1 == flow->function.effects.count)
			return;
		if (flow->points[at + 1].starts_block) {
			reach(flow, &state, at + 1);
			return;
		}
	}
}

/*
 * Unoptimised code gives a parameter only a home in the frame, yet may go on using the register
 * that it came in. So that register takes the type of the home that the first block stores it in.
 */
static void type_arguments(struct pointer_flow *flow, struct flow_state *start)
{
	struct flow_state state = *start;
	struct data_place home;

	for (size_t at = 0;
	     at < flow->function.effects.count && (!at || !flow->points[at].starts_block); at++) {
		const struct effect *effect = &flow->function.effects.items[at];
		struct value to = sum_of(&state, effect, at),
			     stored = register_value(&state, effect->data);

		if (effect->kind >= EFFECT_CALL)
			return;
		if (effect->kind == EFFECT_STORE && effect->size == WORD && is_in_frame(to) &&
		    find_local(flow, &state, effect->address, to.offset, &home))
			for (u32 i = 0; i < REGISTER_COUNT; i++)
				if (value__equals(stored, start->registers[i]) && !stored.root)
					start->registers[i] =
						pointees__read(&flow->pointees, &home);
		apply(flow, &state, at);
	}
}

/* Returns false if it does not converge. */
static bool run(struct pointer_flow *flow)
{
	struct flow_state start = { 0 };

	for (u32 i = 0; i < REGISTER_COUNT; i++)
		start.registers[i] = (struct value){ .stride = 1, .unknown = UINT32_MAX - i };
	start.registers[flow->function.architecture->stack_pointer] =
		(struct value){ .root = ROOT_FRAME,
				.offset = -(u64)flow->function.architecture->pushed_by_call };
	type_arguments(flow, &start);
	reach(flow, &start, 0);
	for (bool has_run = true; has_run; flow->work += flow->function.effects.count) {
		has_run = false;
		for (size_t at = 0; at < flow->function.effects.count; at++) {
			if (!flow->points[at].is_pending)
				continue;
			if (flow->work > MOST_WORK)
				return false;
			flow->points[at].is_pending = false;
			run_block(flow, at);
			has_run = true;
		}
	}
	return true;
}

static void mark_blocks(struct pointer_flow *flow)
{
	for (size_t at = 0; at < flow->function.effects.count; at++)
		flow->points[at].starts_block =
			!at || flow->function.jump_sources[at].count ||
			!effect__falls_through(&flow->function.effects.items[at - 1]);
}

static void place_hints(struct pointer_flow *flow)
{
	const struct effect *effects = flow->function.effects.items;
	size_t count = 0;

	vector__for_each(local, &flow->locals) {
		if (local->base >= REGISTER_COUNT ||
		    local->base == flow->function.architecture->stack_pointer)
			continue;

		/*
		 * A number that is placed outside the frame is a copy, found where it was stored.
		 */
		if (local->is_in_memory && data_type__size(&local->place.type) <= WORD &&
		    !(flow->function.has_frame_pointer &&
		      local->base == flow->function.architecture->frame_pointer))
			continue;

		struct register_hint hint = { .number = local->base };

		hint.value = local->is_in_memory
				     ? pointees__address_of(&flow->pointees, &local->place.type)
				     : pointees__read(&flow->pointees, &local->place);
		if (local->is_in_memory)
			hint.value.alias = local->place.alias;
		hint.value.offset = -local->displacement;
		for (size_t at = decoded_function__first_from(&flow->function, local->start);
		     hint.value.root && at < flow->function.effects.count &&
		     effects[at].address < local->end && ++count < MOST_HINTS;
		     at++)
			if (!at || effects[at - 1].address != effects[at].address)
				vector__push(&flow->points[at].hints, hint);
	}
}

struct pointer_flow *pointer_flow__new(struct statics *statics, u64 address)
{
	struct binary *binary = statics->binary;
	const struct symbol *symbol = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, address);
	/* A part that was split off a function is entered at many points, in unknown states. */
	if (!symbol || symbol->end - symbol->start > LARGEST_FUNCTION ||
	    strstr(symbol->raw_name, ".cold"))
		return NULL;

	Dwarf_Die function =
		code_scope__entry(debug_info__function_at(binary__debug_info(binary), address));

	if (!function.addr)
		return NULL;

	struct pointer_flow *flow = xcalloc(1, sizeof(*flow));

	flow->pointees.statics = statics;
	decoded_function__read(&flow->function, binary, symbol);
	if (flow->function.has_data_flow) {
		flow->points = xcalloc(flow->function.effects.count, sizeof(*flow->points));
		locals__read(&function, &flow->locals);
		mark_blocks(flow);
		place_hints(flow);
		if (run(flow))
			return flow;
	}
	pointer_flow__delete(flow);
	return NULL;
}

void pointer_flow__delete(struct pointer_flow *flow)
{
	if (!flow)
		return;
	for (size_t at = 0; flow->points && at < flow->function.effects.count; at++) {
		vector__exit(&flow->points[at].hints);
		free(flow->points[at].entry);
	}
	free(flow->points);
	decoded_function__exit(&flow->function);
	vector__exit(&flow->locals);
	pointees__exit(&flow->pointees);
	free(flow);
}

const struct architecture *pointer_flow__architecture(const struct pointer_flow *flow)
{
	return flow->function.architecture;
}

const struct effect *pointer_flow__effect_at(const struct pointer_flow *flow, u64 address)
{
	return &flow->function.effects
			.items[(decoded_function__first_from(&flow->function, address + 1) ?: 1) -
			       1];
}

/* Only the states at the starts of blocks are kept. False if the code is never reached. */
static bool replay(struct pointer_flow *flow, const struct effect *effect, struct flow_state *state)
{
	size_t wanted = (size_t)(effect - flow->function.effects.items), at = wanted;

	while (!flow->points[at].starts_block)
		at--;
	if (!flow->points[at].entry)
		return false;
	for (*state = *flow->points[at].entry;; at++) {
		take_hints(flow, state, at);
		if (at == wanted)
			return true;
		apply(flow, state, at);
	}
}

static bool resolve(struct pointer_flow *flow, const struct flow_state *state, u64 address,
		    struct value value, struct pointee *pointee)
{
	if (!is_in_frame(value))
		return pointees__resolve(&flow->pointees, value, pointee);
	*pointee = (struct pointee){ 0 };
	if (!find_local(flow, state, address, value.offset, &pointee->place))
		return false;
	pointee->place.alias = NULL; /* a pointee's is that of a pointer */
	return true;
}

bool pointer_flow__accessed(struct pointer_flow *flow, u64 address, struct pointee *pointee)
{
	size_t found = 0, count = 0;
	struct flow_state state;

	for (size_t at = decoded_function__first_from(&flow->function, address);
	     at < flow->function.effects.count &&
	     flow->function.effects.items[at].address == address;
	     at++) {
		if (flow->function.effects.items[at].loads ||
		    flow->function.effects.items[at].stores) {
			found = at;
			count++;
		}
	}

	const struct effect *effect = &flow->function.effects.items[found];

	return count == 1 && replay(flow, effect, &state) &&
	       resolve(flow, &state, address,
		       pointees__first_element(&flow->pointees, sum_of(&state, effect, found)),
		       pointee);
}

bool pointer_flow__pointee(struct pointer_flow *flow, const struct effect *effect, u8 number,
			   struct pointee *pointee)
{
	struct flow_state state;

	return replay(flow, effect, &state) &&
	       resolve(flow, &state, effect->address, register_value(&state, number), pointee);
}

static bool points_at_start(struct pointer_flow *flow, struct value value, struct pointee *pointee)
{
	return value.root >= ROOT_FIRST_OBJECT && value.alias && !value.offset &&
	       pointees__resolve(&flow->pointees, value, pointee);
}

bool pointer_flow__result(struct pointer_flow *flow, const struct effect *call,
			  struct pointee *pointee)
{
	const struct effect *last =
		MIN(call + LONGEST_WAY_OF_RESULT, vector__last(&flow->function.effects));
	u32 copies = register__bit(flow->function.architecture->result);
	struct flow_state state;

	for (const struct effect *effect = call + 1; effect <= last && replay(flow, effect, &state);
	     effect++) {
		size_t at = (size_t)(effect - flow->function.effects.items);
		u32 sources = register__bit(effect->base) | register__bit(effect->index);
		bool is_copy = effect->kind == EFFECT_SUM && !effect->displacement &&
			       effect->scale == 1 && __builtin_popcount(sources) == 1 &&
			       sources & copies;

		for (u32 left = copies; left; left &= left - 1) {
			if (points_at_start(flow, state.registers[__builtin_ctz(left)], pointee))
				return true;
		}
		if (effect->kind == EFFECT_STORE && register__bit(effect->data) & copies &&
		    points_at_start(flow, load(flow, &state, effect, sum_of(&state, effect, at)),
				    pointee))
			return true;
		if (!effect__falls_through(effect))
			break;
		copies &=
			~(effect->kind == EFFECT_CALL ? flow->function.architecture->call_clobbered
						      : effect__written_registers(effect));
		copies |= is_copy ? register__bit(effect->data) : 0;
	}
	return false;
}

bool pointer_flow__is_on_stack(struct pointer_flow *flow, const struct effect *effect, u8 number)
{
	struct flow_state state;

	return replay(flow, effect, &state) && is_in_frame(register_value(&state, number));
}
