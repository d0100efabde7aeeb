// SPDX-License-Identifier: GPL-2.0-only
#include "names/operands.h"

#include "base/long_names.h"
#include "symbol/binary.h"

/* NULL if nothing is known to be there. */
static const char *label_of(struct dso *dso, u64 address, size_t width, struct arena *arena)
{
	const struct symbol *symbol =
		dso__function_at(dso, address) ?: dso__variable_at(dso, address);

	if (!symbol) {
		const struct got_slot *slot = binary__slot(dso__binary(dso), address);

		return slot && slot->name ? arena__printf(arena, "%s@got", slot->name) : NULL;
	}

	const char *name = name__shortened(dso__symbol_name(dso, symbol), width, arena);

	return address == symbol->start
		       ? name
		       : arena__printf(arena, "%s+0x%" PRIx64, name, address - symbol->start);
}

const char *name__in_instruction(struct dso *dso, const struct symbol *function,
				 const struct disassembly *disassembly, size_t index,
				 size_t name_width, struct arena *arena)
{
	const struct instruction *instruction = &disassembly->instructions.items[index];
	const char *text = disassembly__text(disassembly, index);
	u64 address = instruction->target ?: instruction->datum;

	if (instruction->flow != FLOW_ON && instruction->target >= function->start &&
	    instruction->target < function->end)
		return arena__printf(arena, "%s <+0x%" PRIx64 ">", text, address - function->start);

	const char *label = address ? label_of(dso, address, name_width, arena) : NULL;

	if (!label)
		return arena__strdup(arena, text);
	if (instruction->target)
		return arena__printf(arena, "%s <%s>", text, label);
	return arena__printf(arena, "%s        # %" PRIx64 " <%s>", text, address, label);
}
