// SPDX-License-Identifier: GPL-2.0-only
#include "code/function.h"

size_t decoded_function__first_from(const struct decoded_function *function, u64 address)
{
	const effect_list *effects = &function->effects;

	return PARTITION_POINT(i, effects->count, effects->items[i].address < address);
}

bool decoded_function__find(const struct decoded_function *function, u64 address, size_t *at)
{
	*at = decoded_function__first_from(function, address);
	return *at < function->effects.count && function->effects.items[*at].address == address;
}

bool decoded_function__find_target(const struct decoded_function *function,
				   const struct effect *jump, size_t *at)
{
	return effect__is_jump(jump) && jump->target &&
	       decoded_function__find(function, jump->target, at);
}

static void link_jumps(struct decoded_function *function)
{
	function->jump_sources =
		xcalloc(function->effects.count + 1, sizeof(*function->jump_sources));
	for (size_t at = 0, target; at < function->effects.count; at++) {
		const struct effect *effect = &function->effects.items[at];

		function->has_computed_jump |= effect__is_jump(effect) && !effect->target;
		if (decoded_function__find_target(function, effect, &target)) {
			function->jump_sources[target].count++;
			function->jump_sources[target].last = (u32)at;
		}
	}
}

/* A frame pointer is saved and then set, before the stack grows by more than that saving. */
static bool sets_frame_pointer(const struct decoded_function *function)
{
	u8 stack = function->architecture->stack_pointer;
	u8 frame = function->architecture->frame_pointer;
	bool is_saved = false;
	size_t growths = 0;

	vector__for_each(effect, &function->effects) {
		if (effect->kind == EFFECT_STORE && effect->data == frame && effect->base == stack)
			is_saved = true;
		else if (is_saved && effect->kind == EFFECT_SUM && effect->data == stack)
			growths++;
		else if (is_saved && effect->kind == EFFECT_SUM && effect->data == frame)
			return growths <= 1 && (effect->base == stack || effect->index == stack);
	}
	return false;
}

void decoded_function__init(struct decoded_function *function, const struct machine_code *code)
{
	const struct architecture *architecture = architecture__of_machine(code->machine);

	*function = (struct decoded_function){ .architecture = architecture };
	if (!architecture)
		return;
	architecture->decode(code, &function->effects);
	link_jumps(function);
	function->has_data_flow =
		architecture->decodes_data_flow && code->is_64_bit && function->effects.count;
	function->has_frame_pointer = function->has_data_flow && sets_frame_pointer(function);
}

void decoded_function__read(struct decoded_function *function, struct binary *binary,
			    const struct symbol *symbol)
{
	AUTO_MACHINE_CODE code = { 0 };

	*function = (struct decoded_function){ 0 };
	if (!binary->segments.count)
		return;

	struct error *error = binary__read_code(binary, symbol, &code);

	if (!error)
		decoded_function__init(function, &code);
	error__free(error);
}

void decoded_function__exit(struct decoded_function *function)
{
	vector__exit(&function->effects);
	free(function->jump_sources);
}
