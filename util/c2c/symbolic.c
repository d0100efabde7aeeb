// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/symbolic.h"

enum {
	BIAS, /* the first variable */
	HALF = sizeof(u32),
	WORD = sizeof(u64),
};

struct cell {
	struct form address, content;
	u16 size;
};

struct state {
	struct symbolic *symbolic;
	const struct routine *routine;
	struct form registers[REGISTER_COUNT];
	struct cell cells[RUN_LENGTH];
	size_t cell_count;
};

static struct form declare(struct symbolic *symbolic, struct variable variable)
{
	vector__push(&symbolic->variables, variable);
	return form__of((u32)symbolic->variables.count - 1);
}

static struct form opaque(struct state *state)
{
	return declare(state->symbolic, (struct variable){ .kind = VARIABLE_OPAQUE });
}

static void clobber(struct state *state, u8 number)
{
	const struct routine *routine = state->routine;
	bool is_frame =
		number == routine->architecture->stack_pointer ||
		(number == routine->architecture->frame_pointer && routine->has_frame_pointer);

	state->registers[number] =
		declare(state->symbolic, (struct variable){ .is_frame = is_frame });
}

static struct form extend(struct state *state, struct form form, enum extension extension)
{
	u8 kind = extension == EXTENSION_SIGN ? VARIABLE_SIGN_EXTENDED : VARIABLE_ZERO_EXTENDED;

	if (extension == EXTENSION_NONE)
		return form;
	return declare(state->symbolic, (struct variable){ .kind = kind, .source = form });
}

static struct form read_register(struct state *state, u8 number)
{
	if (number < REGISTER_COUNT)
		return state->registers[number];
	return number == REGISTER_NONE ? (struct form){ 0 } : opaque(state);
}

static struct form sum_of(struct state *state, const struct effect *effect)
{
	struct form index =
		extend(state, read_register(state, effect->index), effect->index_extension);
	struct form sum = form__add(read_register(state, effect->base), &index, effect->scale);

	sum.constant += effect->displacement;
	form__add_term(&sum, BIAS, effect->is_link_address);
	return sum.is_lost ? opaque(state) : sum;
}

bool symbolic__is_in_frame(const struct symbolic *symbolic, const struct form *address)
{
	for (size_t i = 0; i < address->count; i++) {
		const struct variable *variable =
			&symbolic->variables.items[address->terms[i].variable];

		if (variable->kind == VARIABLE_OPAQUE && variable->is_frame &&
		    address->terms[i].factor == 1)
			return true;
	}
	return false;
}

static bool is_cell(const struct state *state, const struct form *address, u16 size)
{
	if (size != HALF && size != WORD)
		return false;
	return !address->count ||
	       (address->count == 1 && (form__factor(address, BIAS) == 1 ||
					symbolic__is_in_frame(state->symbolic, address)));
}

static struct form load(struct state *state, const struct form *address, u16 size)
{
	s64 distance;

	if (!is_cell(state, address, size))
		return opaque(state);
	for (const struct cell *cell = state->cells; cell < state->cells + state->cell_count;
	     cell++)
		if (cell->size == size && form__distance(address, &cell->address, &distance) &&
		    !distance)
			return cell->content;

	struct variable variable = { .kind = VARIABLE_CELL,
				     .source = *address,
				     .size = (u8)size,
				     .is_frame = symbolic__is_in_frame(state->symbolic, address) };
	struct form content = declare(state->symbolic, variable);

	state->cells[state->cell_count++] = (struct cell){ *address, content, size };
	return content;
}

static void store(struct state *state, const struct form *address, const struct effect *effect)
{
	s64 distance;

	for (size_t i = state->cell_count; i--;) {
		struct cell *cell = &state->cells[i];

		if (form__distance(address, &cell->address, &distance) && distance < cell->size &&
		    distance > -effect->size)
			*cell = state->cells[--state->cell_count];
	}
	if (!is_cell(state, address, effect->size))
		return;

	u8 data = effect->kind == EFFECT_STORE ? effect->data : REGISTER_OTHER;
	struct form content = extend(state, read_register(state, data),
				     effect->size == HALF ? EXTENSION_ZERO : EXTENSION_NONE);

	state->cells[state->cell_count++] = (struct cell){ *address, content, effect->size };
}

/* Returns the effect's sum. */
static struct form apply(struct state *state, const struct effect *effect)
{
	struct form sum = sum_of(state, effect), result = sum;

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

struct form symbolic__reduce(const struct symbolic *symbolic, struct form form)
{
	vector__for_each(equation, &symbolic->equations) {
		s64 factor = (s64)form__factor(&form, equation->pivot.variable);
		s64 divisor = (s64)equation->pivot.factor;

		if (factor && divisor && factor != INT64_MIN && factor % divisor == 0)
			form = form__add(form, &equation->zero, -(u64)(factor / divisor));
	}
	return form;
}

/* What nothing else could tell goes first, and then what divides every other factor. */
static struct form_term choose_pivot(const struct symbolic *symbolic, const struct form *zero)
{
	struct form_term pivot = { 0 };
	unsigned int best = UINT32_MAX;

	for (const struct form_term *term = zero->terms; term < zero->terms + zero->count; term++) {
		u8 kind = symbolic->variables.items[term->variable].kind;
		unsigned int rank = kind * 2U + (term->factor != 1 && term->factor != -1ULL);

		if (kind < VARIABLE_SAMPLED && rank < best) {
			best = rank;
			pivot = *term;
		}
	}
	return pivot;
}

static void equate_with_sample(struct state *state)
{
	struct symbolic *symbolic = state->symbolic;

	for (u8 number = 0; number < state->routine->architecture->register_count; number++) {
		struct form sampled = declare(
			symbolic, (struct variable){ .kind = VARIABLE_SAMPLED, .number = number });
		struct form zero = symbolic__reduce(
			symbolic, form__add(state->registers[number], &sampled, -1ULL));

		if (!zero.is_lost)
			vector__push(&symbolic->equations,
				     (struct equation){ zero, choose_pivot(symbolic, &zero) });
	}
}

void symbolic__init(struct symbolic *symbolic, const struct run *run)
{
	struct state state = { .symbolic = symbolic, .routine = run->routine };

	*symbolic = (struct symbolic){ 0 };
	declare(symbolic, (struct variable){ .kind = VARIABLE_BIAS });
	for (int number = 0; number < REGISTER_COUNT; number++)
		clobber(&state, (u8)number);
	for (size_t at = 0; at < run->count; at++) {
		if (at == run->done)
			equate_with_sample(&state);
		symbolic->addresses[at] = apply(&state, run->effects[at]);
	}
}

void symbolic__exit(struct symbolic *symbolic)
{
	vector__exit(&symbolic->variables);
	vector__exit(&symbolic->equations);
}
