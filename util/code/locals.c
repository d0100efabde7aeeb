// SPDX-License-Identifier: GPL-2.0-only
#include "code/locals.h"

#include <dwarf.h>
#include <string.h>

enum {
	DEEPEST_SCOPE = 128,
	MOST_VISITS = 1 << 18, /* of entries, locations and ranges */
};

struct reader {
	local_list *locals;
	u8 frame_base;
	unsigned int visits;
};

static bool may_go_on(struct reader *reader)
{
	return ++reader->visits < MOST_VISITS;
}

static u8 read_frame_base(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operation;
	size_t count;

	if (!dwarf_attr(function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation(&attribute, &operation, &count) || count != 1)
		return REGISTER_OTHER;
	if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
		return operation->atom - DW_OP_reg0;
	return operation->atom == DW_OP_call_frame_cfa ? REGISTER_FRAME : REGISTER_OTHER;
}

static bool read_piece(struct reader *reader, const Dwarf_Op *operations, size_t count,
		       struct local *local)
{
	u8 atom = count ? operations[0].atom : 0;

	local->displacement = 0;
	local->is_in_memory = false;
	if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
		local->base = atom - DW_OP_reg0;
		return count == 1;
	}
	if (atom != DW_OP_fbreg && (atom < DW_OP_breg0 || atom > DW_OP_breg31))
		return false;
	local->base = atom == DW_OP_fbreg ? reader->frame_base : atom - DW_OP_breg0;
	local->displacement = operations[0].number;
	local->is_in_memory = count == 1;
	return count == 1 || (count == 2 && operations[1].atom == DW_OP_stack_value);
}

/* A location without ranges of its own holds throughout its scope. */
static void add_local(struct reader *reader, Dwarf_Die *scope, struct local local)
{
	Dwarf_Addr base;

	if (local.end != UINT64_MAX) {
		vector__push(reader->locals, local);
		return;
	}
	for (ptrdiff_t at = 0; may_go_on(reader) &&
			       (at = dwarf_ranges(scope, at, &base, &local.start, &local.end)) > 0;)
		vector__push(reader->locals, local);
}

static void read_location(struct reader *reader, Dwarf_Die *scope, const Dwarf_Op *operations,
			  size_t count, struct local local)
{
	size_t first = 0;

	for (size_t i = 0; i < count && may_go_on(reader); i++) {
		if (operations[i].atom != DW_OP_piece)
			continue;
		if (read_piece(reader, operations + first, i - first, &local) &&
		    !local.is_in_memory)
			add_local(reader, scope, local);
		local.place.offset += operations[i].number;
		first = i + 1;
	}
	if (!first && read_piece(reader, operations, count, &local))
		add_local(reader, scope, local);
}

/* These are a library's words, or a language's, and would tell its user nothing. */
static const char *telling_name(Dwarf_Die *variable)
{
	static const char *const common[] = { "this", "self", "dst", "ptr" };
	const char *name = dwarf_diename(variable);

	if (!name || name[0] == '_' || name[0] == '.')
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		if (!strcmp(name, common[i]))
			return NULL;
	return name;
}

static void read_variable(struct reader *reader, Dwarf_Die *scope, Dwarf_Die *variable)
{
	struct local local = { .place.alias = telling_name(variable) };
	Dwarf_Attribute location;
	Dwarf_Op *operations;
	Dwarf_Addr base;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    !data_type__of(variable, &local.place.type))
		return;
	for (ptrdiff_t at = 0;
	     may_go_on(reader) && (at = dwarf_getlocations(&location, at, &base, &local.start,
							   &local.end, &operations, &count)) > 0;)
		read_location(reader, scope, operations, count, local);
}

static void read_scope(struct reader *reader, Dwarf_Die *scope, unsigned int depth)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end && may_go_on(reader);
	     end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			read_variable(reader, scope, &child);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 depth < DEEPEST_SCOPE)
			read_scope(reader, &child, depth + 1);
	}
}

void locals__read(Dwarf_Die *function, local_list *locals)
{
	read_scope(&(struct reader){ locals, read_frame_base(function), 0 }, function, 0);
}
