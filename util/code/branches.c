// SPDX-License-Identifier: GPL-2.0-only
#include "code/branches.h"

#include "code/function.h"

static struct branch direct(struct binary *binary, u64 address, u64 target)
{
	const struct symbol *symbol = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, target);
	const char *stub =
		symbol && symbol->start == target ? strstr(symbol->raw_name, "@plt") : NULL;
	struct branch branch = { address, target, NULL };

	if (stub)
		branch.import = interner__add(&binary->names, symbol->raw_name,
					      (size_t)(stub - symbol->raw_name))
					->bytes;
	return branch;
}

static struct branch by_slot(struct binary *binary, u64 address, u64 slot_address)
{
	const struct got_slot *slot = binary__slot(binary, slot_address);

	/* A variable may have changed since the loader set it. */
	if (!slot || symbol_table__at(&binary->symbols, SYMBOL_VARIABLE, slot_address))
		return (struct branch){ .address = address };
	return (struct branch){ address, slot->target, slot->name };
}

static bool loads_from_slot(const struct effect *effect)
{
	return effect->loads && effect->is_link_address;
}

static struct branch branch_of(struct binary *binary, const struct effect *effect)
{
	if (effect->target)
		return direct(binary, effect->address, effect->target);
	if (loads_from_slot(effect))
		return by_slot(binary, effect->address, effect->displacement);
	return (struct branch){ .address = effect->address };
}

static bool decode_call(struct binary *binary, u64 return_address, u8 length, struct branch *call)
{
	AUTO_DECODED_FUNCTION code = { 0 };

	decoded_function__read(
		&code, binary,
		&(struct symbol){ .start = return_address - length, .end = return_address });
	if (code.effects.count != 1 || code.effects.items->kind != EFFECT_CALL)
		return false;
	*call = branch_of(binary, code.effects.items);

	/* Read backwards, the end of another instruction may look like a call to anywhere. */
	const struct symbol *symbol =
		symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, call->target);

	return call->import || (symbol && symbol->start == call->target);
}

bool branches__call_before(struct binary *binary, u64 return_address, struct branch *call)
{
	const struct architecture *architecture = architecture__of_machine(binary->machine);

	for (size_t i = 0; architecture && i < ARRAY_SIZE(architecture->call_lengths); i++) {
		u8 length = architecture->call_lengths[i];

		if (length && decode_call(binary, return_address, length, call))
			return true;
	}
	return false;
}

static void add_leaving(struct binary *binary, const struct symbol *function, bool with_calls,
			branch_list *jumps)
{
	AUTO_DECODED_FUNCTION code = { 0 };

	decoded_function__read(&code, binary, function);
	vector__for_each(effect, &code.effects) {
		bool leaves = effect->target < function->start || effect->target >= function->end;

		if (effect__is_jump(effect) ? leaves : with_calls && effect->kind == EFFECT_CALL)
			vector__push(jumps, branch_of(binary, effect));
	}
}

void branches__leaving(struct binary *binary, const struct symbol *function, branch_list *jumps)
{
	add_leaving(binary, function, false, jumps);
}

void branches__to_callees(struct binary *binary, const struct symbol *function, branch_list *calls)
{
	add_leaving(binary, function, true, calls);
}

void branches__prepared(struct binary *binary, const struct symbol *function, branch_list *loads)
{
	AUTO_DECODED_FUNCTION code = { 0 };

	decoded_function__read(&code, binary, function);
	vector__for_each(effect, &code.effects) {
		if (effect->kind != EFFECT_LOAD || !loads_from_slot(effect))
			continue;

		struct branch load = by_slot(binary, effect->address, effect->displacement);

		if (load.import)
			vector__push(loads, load);
	}
}
