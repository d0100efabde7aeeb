// SPDX-License-Identifier: GPL-2.0-only
#include "code/symbolic.h"

enum {
	BIAS, /* the first variable */
	HALF = sizeof(u32),
	WORD = sizeof(u64),
};

struct known_slot {
	struct linear address, content;
	u16 size;
};

struct symbolic_state {
	struct symbolic *symbolic;
	const struct decoded_function *function;
	struct linear registers[REGISTER_COUNT];
	struct known_slot slots[PATH_LENGTH];
	size_t slot_count;
	bool is_past; /* the effects so far ran before the sample */
};

static struct linear declare(struct symbolic *symbolic, struct symbolic_variable variable)
{
	vector__push(&symbolic->variables, variable);
	return linear__of((u32)symbolic->variables.count - 1);
}

static struct linear opaque(struct symbolic_state *state)
{
	return declare(state->symbolic, (struct symbolic_variable){ .kind = VARIABLE_OPAQUE });
}

static void clobber(struct symbolic_state *state, u8 number)
{
	const struct decoded_function *function = state->function;
	bool is_frame =
		number == function->architecture->stack_pointer ||
		(number == function->architecture->frame_pointer && function->has_frame_pointer);

	state->registers[number] =
		declare(state->symbolic, (struct symbolic_variable){ .is_frame = is_frame });
}

static struct linear extend(struct symbolic_state *state, struct linear expression,
			    enum extension extension)
{
	u8 kind = extension == EXTENSION_SIGN ? VARIABLE_SIGN_EXTENDED : VARIABLE_ZERO_EXTENDED;

	if (extension == EXTENSION_NONE)
		return expression;
	return declare(state->symbolic,
		       (struct symbolic_variable){ .kind = kind, .source = expression });
}

static struct linear read_register(struct symbolic_state *state, u8 number)
{
	if (number < REGISTER_COUNT)
		return state->registers[number];
	return number == REGISTER_NONE ? (struct linear){ 0 } : opaque(state);
}

static struct linear sum_of(struct symbolic_state *state, const struct effect *effect)
{
	struct linear index =
		extend(state, read_register(state, effect->index), effect->index_extension);
	struct linear sum = linear__add(read_register(state, effect->base), &index, effect->scale);

	sum.constant += effect->displacement;
	linear__add_term(&sum, BIAS, effect->is_link_address);
	return sum.is_lost ? opaque(state) : sum;
}

bool symbolic__is_in_frame(const struct symbolic *symbolic, const struct linear *address)
{
	for (size_t i = 0; i < address->count; i++) {
		const struct symbolic_variable *variable =
			&symbolic->variables.items[address->terms[i].variable];

		if (variable->kind == VARIABLE_OPAQUE && variable->is_frame &&
		    address->terms[i].factor == 1)
			return true;
	}
	return false;
}

static bool is_slot(const struct symbolic_state *state, const struct linear *address, u16 size)
{
	if (size != HALF && size != WORD)
		return false;
	return !address->count ||
	       (address->count == 1 && (linear__factor(address, BIAS) == 1 ||
					symbolic__is_in_frame(state->symbolic, address)));
}

static struct linear load(struct symbolic_state *state, const struct linear *address, u16 size)
{
	s64 distance;

	if (!is_slot(state, address, size))
		return opaque(state);
	for (const struct known_slot *slot = state->slots; slot < state->slots + state->slot_count;
	     slot++)
		if (slot->size == size && linear__distance(address, &slot->address, &distance) &&
		    !distance)
			return slot->content;

	struct symbolic_variable variable = { .kind = VARIABLE_SLOT,
					      .source = *address,
					      .size = (u8)size,
					      .is_frame = symbolic__is_in_frame(state->symbolic,
										address) };
	struct linear content = declare(state->symbolic, variable);

	state->slots[state->slot_count++] = (struct known_slot){ *address, content, size };
	return content;
}

static bool overwrites(const struct linear *address, u16 size, const struct linear *slot,
		       u16 slot_size)
{
	s64 distance;

	return linear__distance(address, slot, &distance) && distance < slot_size &&
	       distance > -size;
}

static void store(struct symbolic_state *state, const struct linear *address,
		  const struct effect *effect)
{
	for (size_t i = state->slot_count; i--;) {
		struct known_slot *slot = &state->slots[i];

		if (overwrites(address, effect->size, &slot->address, slot->size))
			*slot = state->slots[--state->slot_count];
	}
	vector__for_each(variable, &state->symbolic->variables) {
		if (state->is_past && variable->kind == VARIABLE_SLOT)
			variable->is_overwritten |= overwrites(address, effect->size,
							       &variable->source, variable->size);
	}
	if (!is_slot(state, address, effect->size))
		return;

	u8 data = effect->kind == EFFECT_STORE ? effect->data : REGISTER_OTHER;
	struct linear content = extend(state, read_register(state, data),
				       effect->size == HALF ? EXTENSION_ZERO : EXTENSION_NONE);

	state->slots[state->slot_count++] = (struct known_slot){ *address, content, effect->size };
}

/* Returns the effect's sum. */
static struct linear apply(struct symbolic_state *state, const struct effect *effect)
{
	struct linear sum = sum_of(state, effect), result = sum;

	if (effect->stores)
		store(state, &sum, effect);
	else if (effect->kind == EFFECT_LOAD)
		result = extend(state, load(state, &sum, effect->size),
				effect->is_signed ? EXTENSION_SIGN : EXTENSION_NONE);
	else if (effect->kind == EFFECT_SUM && effect->size != WORD)
		result = extend(state, sum, EXTENSION_ZERO);
	for (u32 left = effect->clobbered; left; left &= left - 1)
		clobber(state, (u8)__builtin_ctz(left));
	if ((effect->kind == EFFECT_LOAD || effect->kind == EFFECT_SUM) &&
	    effect->data < REGISTER_COUNT)
		state->registers[effect->data] = result;
	return sum;
}

struct linear symbolic__reduce(const struct symbolic *symbolic, struct linear expression)
{
	vector__for_each(equation, &symbolic->equations) {
		s64 factor = (s64)linear__factor(&expression, equation->pivot.variable);
		s64 divisor = (s64)equation->pivot.factor;

		if (factor && divisor && factor != INT64_MIN && factor % divisor == 0)
			expression =
				linear__add(expression, &equation->zero, -(u64)(factor / divisor));
	}
	return expression;
}

/* What nothing else could tell goes first, and then what divides every other factor. */
static struct linear_term choose_pivot(const struct symbolic *symbolic, const struct linear *zero)
{
	struct linear_term pivot = { 0 };
	unsigned int best = UINT32_MAX;

	for (const struct linear_term *term = zero->terms; term < zero->terms + zero->count;
	     term++) {
		u8 kind = symbolic->variables.items[term->variable].kind;
		unsigned int rank = kind * 2U + (term->factor != 1 && term->factor != -1ULL);

		if (kind < VARIABLE_SAMPLED && rank < best) {
			best = rank;
			pivot = *term;
		}
	}
	return pivot;
}

static void equate_with_sample(struct symbolic_state *state, u32 lost_registers)
{
	struct symbolic *symbolic = state->symbolic;

	for (u8 number = 0; number < state->function->architecture->register_count; number++) {
		if (lost_registers & register__bit(number))
			continue;

		struct linear sampled =
			declare(symbolic, (struct symbolic_variable){ .kind = VARIABLE_SAMPLED,
								      .number = number });
		struct linear zero = symbolic__reduce(
			symbolic, linear__add(state->registers[number], &sampled, -1ULL));

		if (!zero.is_lost)
			vector__push(&symbolic->equations,
				     (struct equation){ zero, choose_pivot(symbolic, &zero) });
	}
}

void symbolic__init(struct symbolic *symbolic, const struct code_path *path)
{
	struct symbolic_state state = { .symbolic = symbolic, .function = path->function };

	*symbolic = (struct symbolic){ 0 };
	declare(symbolic, (struct symbolic_variable){ .kind = VARIABLE_BIAS });
	for (int number = 0; number < REGISTER_COUNT; number++)
		clobber(&state, (u8)number);
	for (size_t at = 0; at < path->count; at++) {
		state.is_past = at < path->done;
		if (at == path->done)
			equate_with_sample(&state,
					   path->ends_in_call
						   ? path->function->architecture->call_clobbered
						   : 0);
		symbolic->addresses[at] = apply(&state, path->effects[at]);
	}
}

void symbolic__exit(struct symbolic *symbolic)
{
	vector__exit(&symbolic->variables);
	vector__exit(&symbolic->equations);
}
