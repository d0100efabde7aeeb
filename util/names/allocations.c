// SPDX-License-Identifier: GPL-2.0-only
#include "names/allocations.h"

#include <dwarf.h>

#include "base/str.h"
#include "names/data_cache.h"
#include "names/own_code.h"
#include "runtime/runtime.h"

enum {
	DEEPEST_TYPE = 12,
	DEEPEST_SCOPE = 64,
	MOST_CALLERS = 3,	    /* that may keep what a constructor function returns */
	LONGEST_RUST_STATEMENT = 8, /* in lines; its last line is the one that allocates */
	SHARED_COUNTS_SIZE = 16,    /* which std::make_shared() puts before the object */
};

static const char *const allocator_wrappers[] = { "*malloc*", "*calloc*",    "*realloc*",
						  "*alloc",   "*::allocate", "operator new*" };

/* Rust's Vec keeps a pointer to bytes, and the type of its elements only as a parameter. */
static bool find_parameter(Dwarf_Die *type, Dwarf_Die *parameter)
{
	Dwarf_Die child;

	for (int end = dwarf_child(type, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
			return data_type__of(&child, parameter);
	}
	return false;
}

static bool find_element(Dwarf_Die *type, u64 size, unsigned int depth,
			 struct allocation_name *name);

static bool take_element(Dwarf_Die *element, u64 size, unsigned int depth,
			 struct allocation_name *name)
{
	u64 each = data_type__size(element);
	bool is_alone = runtimes__have_type(COUNTED_BLOCK_TYPES, element);

	/* A container asks for whole elements, but malloc() may have been asked for more. */
	if (each > 1 && (is_alone ? size == each : depth ? size % each == 0 : size >= each)) {
		name->element = *element;
		return true;
	}

	/* The block may belong to a container inside, as with an Arc<Vec<T>>. */
	return is_alone && find_element(element, size, depth + 1, name);
}

/* Looks through a pointer, or a library's container, for a type that fills @size bytes. */
static bool find_element(Dwarf_Die *type, u64 size, unsigned int depth,
			 struct allocation_name *name)
{
	Dwarf_Die bare, inner, child;

	if (depth == DEEPEST_TYPE || !data_type__peel(type, &bare))
		return false;
	if (data_type__is_pointer(&bare) || data_type__is_descriptor(&bare))
		return data_type__of(&bare, &inner) && take_element(&inner, size, depth, name);
	if (runtimes__have_type(VECTOR_TYPES, &bare))
		return find_parameter(&bare, &inner) && take_element(&inner, size, depth, name);
	if (runtimes__have_type(SHARED_POINTER_TYPES, &bare) && find_parameter(&bare, &inner) &&
	    size >= data_type__size(&inner) + SHARED_COUNTS_SIZE) {
		name->element = inner;
		name->header_size = (size - data_type__size(&inner)) & -sizeof(u64);
		return true;
	}
	if (!depth && !data_type__is_wrapper(&bare) && !runtimes__have_type(BOX_TYPES, &bare))
		return false;
	for (int end = dwarf_child(&bare, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if ((dwarf_tag(&child) == DW_TAG_member ||
		     dwarf_tag(&child) == DW_TAG_inheritance) &&
		    !dwarf_hasattr(&child, DW_AT_declaration) && data_type__of(&child, &inner) &&
		    find_element(&inner, size, depth + 1, name))
			return true;
	}
	return false;
}

struct declaration_search {
	u64 size;
	int first_line, last_line; /* between which a declaration counts */
	int found_line, found_count;
	struct allocation_name found;
};

static void try_variable(struct declaration_search *search, Dwarf_Die *variable)
{
	struct allocation_name name = { .variable = dwarf_diename(variable) };
	Dwarf_Die type;
	int line;

	if (!name.variable || name.variable[0] == '_' || dwarf_decl_line(variable, &line) ||
	    line < MAX(search->first_line, search->found_line) || line > search->last_line ||
	    !data_type__of(variable, &type) || !find_element(&type, search->size, 0, &name))
		return;
	search->found_count = line == search->found_line ? search->found_count + 1 : 1;
	search->found_line = line;
	search->found = name;
}

static void search_scope(struct declaration_search *search, Dwarf_Die *scope, unsigned int depth)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_variable)
			try_variable(search, &child);
		else if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_SCOPE)
			search_scope(search, &child, depth + 1);
	}
}

/* A line that declares two such variables does not tell which one gets the block. */
static bool find_declaration(struct stack_frame frame, Dwarf_Die *function, u64 size,
			     struct allocation_name *name)
{
	struct declaration_search search = { size, (int)frame.source.line,
					     .last_line = (int)frame.source.line };
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	if (die__language(function) == LANGUAGE_RUST)
		search.first_line -= LONGEST_RUST_STATEMENT;
	search_scope(&search, function, 0);

	/* An inlined copy of a function lacks the variables that were optimized away. */
	if (!search.found_count &&
	    dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &attribute), &origin))
		search_scope(&search, &origin, 0);
	if (search.found_count != 1)
		return false;
	search.found.frame = name->frame;
	*name = search.found;
	return true;
}

/* The stack's first frame is within its call, and each other just after it. */
static bool find_assignment(struct namer *namer, const struct frame *frame, u64 size,
			    struct allocation_name *name)
{
	const struct location code = { frame->location.offset - frame->is_return_address,
				       frame->location.dso_id };
	struct pointer_flow *flow = data_cache__pointer_flow(namer->data, code);
	u64 address = dso__address(machine__dso(namer->machine, (u32)code.dso_id), code.offset);
	struct pointee pointee;

	if (!flow ||
	    !pointer_flow__result(flow, pointer_flow__effect_at(flow, address), &pointee) ||
	    !take_element(&pointee.place.type, size, 0, name))
		return false;
	name->variable = pointee.place.alias;
	return true;
}

static bool returns_pointer(Dwarf_Die *function)
{
	Dwarf_Die type;

	return data_type__of(function, &type) &&
	       (data_type__is_pointer(&type) || data_type__is_wrapper(&type));
}

struct allocation_name namer__allocation(struct namer *namer, const struct stack *stack, u64 size)
{
	AUTO_FREE source_stack frames = { 0 };

	namer__expand_stack(namer, stack, &frames);
	if (!frames.count)
		return (struct allocation_name){ 0 };

	const struct stack_frame *own = source_stack__own_frame(&frames);

	while (own < vector__last(&frames) && STR_MATCHES_ANY(allocator_wrappers, own->function) &&
	       !stack_frame__is_library(own + 1))
		own++;

	struct allocation_name name = { .frame = *own };

	for (size_t i = 0; i < MOST_CALLERS && own + i <= vector__last(&frames); i++) {
		struct stack_frame frame = own[i];

		if (stack_frame__is_library(&frame))
			break;

		Dwarf_Die function = code_scope__entry(frame.scope);

		if (!function.addr || find_declaration(frame, &function, size, &name) ||
		    find_assignment(namer, stack->frames[frame.depth], size, &name) ||
		    !returns_pointer(&function))
			break;
	}
	return name;
}
