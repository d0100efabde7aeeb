// SPDX-License-Identifier: GPL-2.0-only
#include "code/prologue.h"

#include "code/function.h"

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
	AUTO_DECODED_FUNCTION function = { 0 };
	const effect_list *effects = &function.effects;
	struct symbol bounds;
	enum {
		BEFORE_PROLOGUE,
		IN_PROLOGUE,
		IN_BODY
	} part = BEFORE_PROLOGUE;

	if (binary__function_around(binary, address, &bounds))
		decoded_function__read(&function, binary, &bounds);
	if (!function.has_data_flow)
		return false;

	u8 sp = function.architecture->stack_pointer, fp = function.architecture->frame_pointer;

	/* The prologue runs from where the frame pointer is set to the first jump or call. */
	for (size_t i = 0; i < effects->count && effects->items[i].address < address; i++) {
		const struct effect *effect = &effects->items[i];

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
