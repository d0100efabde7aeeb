// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/source_frames.h"

#include <dwarf.h>

#include "symbol/demangle.h"

enum {
	DEEPEST_SCOPE = 128,
	LONGEST_TAIL_CHAIN = 4,
	MOST_TAIL_FUNCTIONS = 64, /* that one search looks into */
};

static const char *die_text(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *linkage_name(Dwarf_Die *function)
{
	return die_text(function, DW_AT_linkage_name)
		       ?: die_text(function, DW_AT_MIPS_linkage_name);
}

static const char *function_name(struct binary *binary, Dwarf_Die *function)
{
	const char *linkage = linkage_name(function);

	/* In C, a linkage name is an assembler's alias, such as "__GI_strlen". */
	if (linkage && is_mangled(linkage))
		return demangle_briefly(linkage, &binary->names);
	return die_text(function, DW_AT_name);
}

const char *source_frame__signature(struct source_frame *frame, struct binary *binary)
{
	const char *linkage = linkage_name(&frame->die);
	GUARD(arena__exit) struct arena scratch = { 0 };

	if (linkage && is_mangled(linkage))
		return interner__string(&binary->names, demangle(linkage, &scratch));
	return frame->function ?: "??";
}

static const char *symbol_name(struct binary *binary, u64 address)
{
	const struct symbol *symbol = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, address);

	return symbol ? demangle_briefly(symbol->raw_name, &binary->names) : NULL;
}

static bool is_scope(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
}

/* Moves @scope to the one within it that contains @address. */
static bool enter_scope(Dwarf_Die *scope, u64 address)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (is_scope(&child) && dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

void frames__at(struct binary *binary, u64 address, frame_list *frames)
{
	struct debug_info *info = binary__debug_info(binary);
	struct source_line source = debug_info__line_at(info, address);
	Dwarf_Die nest[DEEPEST_SCOPE] = { 0 };
	size_t depth = 1;

	if (debug_info__function_at(info, address, &nest[0])) {
		for (Dwarf_Die scope = nest[0];
		     depth < DEEPEST_SCOPE && enter_scope(&scope, address);) {
			if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
				nest[depth++] = scope;
		}
	}
	while (--depth) {
		Dwarf_Die *inlined = &nest[depth];

		vector__push(frames, (struct source_frame){ function_name(binary, inlined), source,
							    *inlined, address });
		source = debug_info__call_line(info, inlined);
	}

	/* A local C++ function has no linkage name in DWARF, but its symbol is qualified. */
	const char *name = symbol_name(binary, address);

	if (nest[0].addr && (!name || !strstr(name, "::")))
		name = function_name(binary, &nest[0]) ?: name;
	vector__push(frames, (struct source_frame){ name, source, nest[0], address });
}

struct call_site {
	u64 address; /* within the call or the jump */
	u64 return_address;
	bool is_tail;
	Dwarf_Die target; /* its `addr` is NULL for an indirect call */
};

typedef VECTOR(struct call_site) call_list;

/* DWARF 4 has GNU's own names for all of these. */
static struct call_site read_call_site(Dwarf_Die *die)
{
	struct call_site site = {
		.is_tail = dwarf_hasattr(die, DW_AT_call_tail_call) ||
			   dwarf_hasattr(die, DW_AT_GNU_tail_call),
	};
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	if (!dwarf_formaddr(dwarf_attr(die, DW_AT_call_return_pc, &attribute), &address) ||
	    !dwarf_lowpc(die, &address))
		site.return_address = address;
	site.address = site.return_address - 1;
	if (!dwarf_formaddr(dwarf_attr(die, DW_AT_call_pc, &attribute), &address))
		site.address = address;
	if (!dwarf_formref_die(dwarf_attr(die, DW_AT_call_origin, &attribute)
				       ?: dwarf_attr(die, DW_AT_abstract_origin, &attribute),
			       &site.target))
		site.target.addr = NULL;
	return site;
}

static void list_calls(Dwarf_Die *scope, unsigned int depth, call_list *calls)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
			vector__push(calls, read_call_site(&child));
		else if (is_scope(&child) && depth < DEEPEST_SCOPE)
			list_calls(&child, depth + 1, calls);
	}
}

static void list_calls_of_function_at(struct binary *binary, u64 address, call_list *calls)
{
	Dwarf_Die function;

	if (debug_info__function_at(binary__debug_info(binary), address, &function))
		list_calls(&function, 0, calls);
}

static bool find_code(struct binary *binary, Dwarf_Die *function, u64 *address)
{
	if (debug_info__code_of(binary__debug_info(binary), function, address))
		return true;

	const char *name = linkage_name(function) ?: die_text(function, DW_AT_name);
	const struct symbol *symbol = name ? symbol_table__named(&binary->symbols, name) : NULL;

	if (symbol)
		*address = symbol->start;
	return symbol;
}

static bool is_called(struct binary *binary, Dwarf_Die *function, const char *callee)
{
	const char *name = function_name(binary, function);
	size_t length = name ? strlen(name) : 0, callee_length = strlen(callee);

	/* Unlike this name, the symbol's may be qualified, or have an alias's underscores. */
	if (!name || length > callee_length || strcmp(name, callee + callee_length - length) != 0)
		return false;
	length = callee_length - length;
	return !length || callee[length - 1] == ':' || strspn(callee, "_") >= length;
}

struct call_site_search {
	struct binary *binary;
	const char *callee;
	frame_list *frames;
	unsigned int functions;
};

/* Appends the frames of a chain of tail calls from @function to the callee, if there is one. */
static bool follow_tail_calls(struct call_site_search *search, Dwarf_Die *function,
			      unsigned int length)
{
	AUTO_FREE call_list calls = { 0 };
	const struct call_site *last = NULL;
	u64 address;

	if (is_called(search->binary, function, search->callee))
		return true;
	if (length == LONGEST_TAIL_CHAIN || ++search->functions > MOST_TAIL_FUNCTIONS ||
	    !find_code(search->binary, function, &address))
		return false;

	list_calls_of_function_at(search->binary, address, &calls);
	vector__for_each(call, &calls) {
		if (!call->is_tail)
			continue;
		last = call;
		if (call->target.addr && follow_tail_calls(search, &call->target, length + 1)) {
			frames__at(search->binary, call->address, search->frames);
			return true;
		}
	}

	/* The first function was certainly called, even if the way on from it is not known. */
	if (!length && last)
		frames__at(search->binary, last->address, search->frames);
	return false;
}

void frames__of_tail_calls(struct binary *binary, u64 return_address, const char *callee,
			   frame_list *frames)
{
	struct call_site_search search = { binary, callee, frames, 0 };
	AUTO_FREE call_list calls = { 0 };

	list_calls_of_function_at(binary, return_address - 1, &calls);
	vector__for_each(call, &calls) {
		if (call->return_address == return_address && !call->is_tail && call->target.addr) {
			follow_tail_calls(&search, &call->target, 0);
			return;
		}
	}
}
