// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/source_frames.h"

#include "base/str.h"
#include "symbol/demangle.h"

enum {
	DEEPEST_SCOPE = 128,
	LONGEST_TAIL_CHAIN = 4,
	MOST_TAIL_FUNCTIONS = 64, /* that one search looks into */
};

#define LAMBDA "{lambda}"

/* gcc gives an inlined lambda neither a line nor any other name than that of its call operator. */
static const char *plain_name(struct code_function function)
{
	const char *name = code_function__name(function);

	return name && str__starts_with(name, "operator()") &&
			       !code_function__declared_line(function).line
		       ? LAMBDA
		       : name;
}

/* A template that a lambda was inlined into has its name, as in "run<main::{lambda()#1}>". */
static const char *lambda_within(struct binary *binary, const char *host)
{
	const char *start = host ? strstr(host, "::{lambda(") : NULL;
	const char *end = start ? strchr(start, '}') : NULL;

	if (!end)
		return LAMBDA;
	for (int depth = 0; start > host && (depth || !strchr("<( ,", start[-1])); start--)
		depth += !!strchr(">)", start[-1]) - !!strchr("<(", start[-1]);
	return interner__add(&binary->names, start, (size_t)(end + 1 - start))->bytes;
}

static const char *function_name(struct binary *binary, struct code_function function)
{
	const char *linkage = code_function__linkage_name(function);

	/* In C, a linkage name is an assembler's alias, such as "__GI_strlen". */
	if (linkage && is_mangled(linkage))
		return demangle_briefly(linkage, &binary->names);
	return plain_name(function);
}

const char *code_scope__signature(struct code_scope scope, struct binary *binary)
{
	struct code_function function = code_scope__function(scope);
	const char *linkage = code_function__linkage_name(function);
	GUARD(arena__exit) struct arena scratch = { 0 };

	if (linkage && is_mangled(linkage))
		return interner__string(&binary->names, demangle(linkage, &scratch));
	return plain_name(function) ?: "??";
}

static const char *symbol_name(struct binary *binary, u64 address)
{
	const struct symbol *symbol = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, address);

	return symbol ? demangle_briefly(symbol->raw_name, &binary->names) : NULL;
}

/* Fills @nest from the outermost scope inwards, and returns how many there are. */
static size_t find_scopes(struct binary *binary, u64 address,
			  struct code_scope nest[DEEPEST_SCOPE + 1])
{
	size_t depth = 0;

	nest[0] = debug_info__function_at(binary__debug_info(binary), address);
	for (; depth < DEEPEST_SCOPE && nest[depth].unit; depth++)
		nest[depth + 1] = code_scope__inlined_at(nest[depth], address);
	return depth;
}

void frames__inlined_at(struct binary *binary, u64 address, frame_list *frames)
{
	struct code_scope nest[DEEPEST_SCOPE + 1];

	for (size_t depth = find_scopes(binary, address, nest); depth-- > 1;)
		vector__push(frames,
			     (struct source_frame){ .scope = nest[depth], .address = address });
}

void frames__at(struct binary *binary, u64 address, frame_list *frames)
{
	struct source_line source = debug_info__line_at(binary__debug_info(binary), address);
	struct code_scope nest[DEEPEST_SCOPE + 1];
	size_t outermost_lambda = SIZE_MAX;

	for (size_t depth = find_scopes(binary, address, nest); depth-- > 1;) {
		const char *name = function_name(binary, code_scope__function(nest[depth]));

		if (name && !strcmp(name, LAMBDA))
			outermost_lambda = frames->count;
		vector__push(frames, (struct source_frame){ name, source, nest[depth], address });
		source = code_scope__call_line(nest[depth]);
	}

	/* A local C++ function has no linkage name in DWARF, but its symbol is qualified. */
	const char *name = symbol_name(binary, address);

	if (outermost_lambda != SIZE_MAX)
		frames->items[outermost_lambda].function = lambda_within(binary, name);
	if (nest[0].unit && (!name || !strstr(name, "::")))
		name = function_name(binary, code_scope__function(nest[0])) ?: name;
	vector__push(frames, (struct source_frame){ name, source, nest[0], address });
}

static void list_calls_of_function_at(struct binary *binary, u64 address, call_sites *calls)
{
	struct code_scope function = debug_info__function_at(binary__debug_info(binary), address);

	if (function.unit)
		code_scope__add_calls(function, calls);
}

static bool find_code(struct binary *binary, struct code_function function, u64 *address)
{
	*address = code_function__address(function);
	if (*address)
		return true;

	const char *name = code_function__linkage_name(function) ?: code_function__name(function);
	const struct symbol *symbol = name ? symbol_table__named(&binary->symbols, name) : NULL;

	if (symbol)
		*address = symbol->start;
	return symbol;
}

static bool is_called(struct binary *binary, struct code_function function, const char *callee)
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
static bool follow_tail_calls(struct call_site_search *search, struct code_function function,
			      unsigned int length)
{
	AUTO_FREE call_sites calls = { 0 };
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
		if (call->target.unit && follow_tail_calls(search, call->target, length + 1)) {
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
	AUTO_FREE call_sites calls = { 0 };

	list_calls_of_function_at(binary, return_address - 1, &calls);
	vector__for_each(call, &calls) {
		if (call->return_address == return_address && !call->is_tail) {
			follow_tail_calls(&search, call->target, 0);
			return;
		}
	}
}
