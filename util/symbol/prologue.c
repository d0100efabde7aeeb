// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/prologue.h"

#include "symbol/effect.h"
#include "symbol/function_starts.h"

static bool read_function(struct binary *binary, u64 address, struct machine_code *code)
{
	const struct symbol *named = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, address);
	AUTO_FREE function_starts starts = { 0 };
	struct symbol unnamed;

	if (!named)
		function_starts__load(&starts, binary);
	if (!named && !function_starts__find(&starts, address, &unnamed))
		return false;

	struct error *error = binary__read_code(binary, named ?: &unnamed, code);

	error__free(error);
	return !error;
}

/* Whether @effect sets @target to @source plus a constant. */
static bool adds_constant(const struct effect *effect, u8 target, u8 source)
{
	return effect->kind == EFFECT_SUM && effect->data == target &&
	       ((effect->base == source && effect->index == REGISTER_NONE) ||
		(effect->index == source && effect->base == REGISTER_NONE && effect->scale == 1));
}

static bool writes(const struct effect *effect, u8 number)
{
	return effect->clobbered & register__bit(number) ||
	       ((effect->kind == EFFECT_SUM || effect->kind == EFFECT_LOAD) &&
		effect->data == number);
}

bool prologue__frame_size(struct binary *binary, u64 address, u64 *size)
{
	AUTO_MACHINE_CODE code = { 0 };
	AUTO_FREE effect_list effects = { 0 };
	const struct architecture *architecture =
		read_function(binary, address, &code) ? architecture__of(&code) : NULL;
	enum {
		BEFORE_PROLOGUE,
		IN_PROLOGUE,
		IN_BODY
	} part = BEFORE_PROLOGUE;

	if (!architecture)
		return false;
	architecture->decode(&code, &effects);

	u8 sp = architecture->stack_pointer, fp = architecture->frame_pointer;

	/* The prologue runs from where the frame pointer is set to the first jump or call. */
	for (size_t i = 0; i < effects.count && effects.items[i].address < address; i++) {
		const struct effect *effect = &effects.items[i];

		if (part == BEFORE_PROLOGUE && adds_constant(effect, fp, sp)) {
			*size = effect->displacement;
			part = IN_PROLOGUE;
		} else if (part == IN_PROLOGUE && effect->kind >= EFFECT_CALL) {
			part = IN_BODY;
		} else if (part == IN_PROLOGUE && adds_constant(effect, sp, sp)) {
			*size -= effect->displacement;
		} else if (part != BEFORE_PROLOGUE && effect->kind < EFFECT_CALL &&
			   writes(effect, sp) && !adds_constant(effect, sp, sp) &&
			   !adds_constant(effect, sp, fp)) {
			return false; /* alloca(), or an aligned frame */
		}
	}
	return part != BEFORE_PROLOGUE;
}
