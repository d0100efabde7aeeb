// SPDX-License-Identifier: GPL-2.0-only
#include "leaks/packed_stacks.h"

#include <dwarf.h>

#include "symbol/dwarf/data_type.h"

#define ADDRESS_BITS 47
#define ADDRESS_MASK ((1ULL << ADDRESS_BITS) - 1)
#define ENTRY_BIT (1ULL << 63)

void packed_stacks__exit(struct packed_stacks *stacks)
{
	id_by_stack__exit(&stacks->ids);
}

struct located_code packed_stacks__locate(void *machine, u64 word)
{
	return (struct located_code){
		dso__binary(machine__dso(machine, (u32)((word & ~ENTRY_BIT) >> ADDRESS_BITS))),
		word & ADDRESS_MASK,
		word & ENTRY_BIT,
	};
}

/* The size of the struct that a put takes, by which the functions that return one are known. */
static size_t size_of_argument(struct located_code entry)
{
	Dwarf_Die function = code_scope__entry(
		debug_info__function_at(binary__debug_info(entry.binary), entry.address));
	Dwarf_Die child, type;

	for (int end = function.addr ? dwarf_child(&function, &child) : 1; !end;
	     end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			return data_type__of(&child, &type) && data_type__peel(&type, &type) &&
					       data_type__of(&type, &type)
				       ? data_type__size(&type)
				       : 0;
	}
	return 0;
}

/* Every word is made to look like a return address, which is one past the place that it means. */
static u32 intern_stack(struct packed_stacks *stacks, const struct stack *stack,
			enum reference_role role)
{
	uintptr_t words[DEEPEST_TRACED_STACK + 1] = { 0 };
	size_t depth = stack ? MIN(stack->depth, DEEPEST_TRACED_STACK) : 0;

	for (size_t i = 0; i < depth; i++) {
		struct location location = stack->frames[i]->location;
		struct dso *dso = machine__dso(stacks->machine, (u32)location.dso_id);
		bool is_packable = location.dso_id < ENTRY_BIT >> ADDRESS_BITS;
		u64 address = dso__address(dso, location.offset) & ADDRESS_MASK;

		words[i] = (is_packable ? location.dso_id << ADDRESS_BITS : 0) | MAX(address, 1);
	}
	if (role != REFERENCE_NEW && !stacks->object_size)
		stacks->object_size =
			size_of_argument(packed_stacks__locate(stacks->machine, words[0]));
	if (role != REFERENCE_NEW)
		words[0] = (words[0] | ENTRY_BIT) + 1;

	/* A stack also tells the kind of its operation, so a constructor's can't be empty. */
	words[0] = words[0] ?: 1;
	return interner__add(stacks->interned, words, MAX(depth, 1) * sizeof(*words))->id;
}

u32 packed_stacks__id(struct packed_stacks *stacks, const struct stack *stack,
		      enum reference_role role)
{
	bool is_new;
	u32 *id = id_by_stack__claim(&stacks->ids, (struct stack_in_role){ stack, role }, &is_new);

	if (is_new)
		*id = intern_stack(stacks, stack, role);
	return *id;
}
