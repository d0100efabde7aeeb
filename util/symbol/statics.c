// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/statics.h"

#include <dwarf.h>

#include "symbol/dwarf/split_unit.h"

enum {
	DEEPEST_SCOPE = 64
};

void statics__exit(struct statics *statics)
{
	variables_by_address__exit(&statics->variables);
	error__free(MOVE(statics->unread));
}

static bool read_address(Dwarf_Die *variable, Dwarf_Addr *address)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *operations;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &operations, &count) || !count || count > 2)
		return false;
	*address = operations[0].number;
	if (operations[0].atom != DW_OP_addr &&
	    ((operations[0].atom != DW_OP_addrx && operations[0].atom != DW_OP_GNU_addr_index) ||
	     dwarf_getlocation_attr(&location, operations, &indexed) ||
	     dwarf_formaddr(&indexed, address)))
		return false;

	/* LLVM merges variables, and places each by an offset from the first. */
	if (count == 2)
		*address += operations[1].number;
	return count == 1 || operations[1].atom == DW_OP_plus_uconst;
}

static void read_scope(struct statics *statics, Dwarf_Die *scope, unsigned int depth)
{
	Dwarf_Addr address;
	Dwarf_Die child, type;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable && read_address(&child, &address) &&
		    data_type__of(&child, &type) && data_type__size(&type))
			*variables_by_address__at(&statics->variables, address) = child;
		else if ((tag == DW_TAG_namespace || tag == DW_TAG_module ||
			  tag == DW_TAG_common_block || tag == DW_TAG_subprogram ||
			  tag == DW_TAG_lexical_block) &&
			 depth < DEEPEST_SCOPE)
			read_scope(statics, &child, depth + 1);
	}
}

static Dwarf_Die *variable_starting_at(struct statics *statics, u64 address)
{
	const struct dwarf_entries *entries =
		debug_info__entries(binary__debug_info(statics->binary));
	Dwarf *dwarf = entries ? entries->own.dwarf : NULL;
	struct notes *notes = statics->binary->debug_options.notes;
	Dwarf_Die *variable, unit;

	while (!(variable = variables_by_address__find(&statics->variables, address)) && dwarf &&
	       !statics->is_complete) {
		statics->is_complete = dwarf_get_units(
			dwarf, statics->last_read, &statics->last_read, NULL, NULL, &unit, NULL);
		if (!statics->is_complete && unit.addr) {
			statics->unread = error__first(statics->unread,
						       split_unit__open(entries->file, &unit));
			read_scope(statics, &unit, 0);
		}
	}
	if (!variable && statics->unread && notes)
		notes__warn(notes, "some variables have no members: %s", statics->unread->message);
	return variable;
}

bool statics__place(struct statics *statics, u64 address, struct data_place *place)
{
	const struct symbol *symbol =
		symbol_table__at(&statics->binary->symbols, SYMBOL_VARIABLE, address);
	Dwarf_Die *variable = symbol ? variable_starting_at(statics, symbol->start) : NULL;

	if (!variable)
		return false;
	place->offset = address - symbol->start;
	place->variable = dwarf_diename(variable);
	return place->variable && data_type__of(variable, &place->type);
}
