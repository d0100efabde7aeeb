// SPDX-License-Identifier: GPL-2.0-only
#include "code/probe_points.h"

#include "base/address_set.h"
#include "base/str.h"
#include "code/branches.h"
#include "code/function.h"
#include "symbol/dwarf/cfi.h"

enum {
	/* Each return costs a probe, so a search follows jumps into this many functions at most. */
	MOST_FUNCTIONS = 64
};

struct exit_search {
	const binary_list *loaded;
	struct function_exits *exits;

	/* The functions that were reached, in the order in which they are searched. */
	VECTOR(struct reached_function {
		struct binary *binary;
		struct symbol symbol;
	})
	reached;
};

static bool calls_morestack(struct binary *binary, const struct decoded_function *code, size_t from)
{
	const struct effect *effect = &code->effects.items[from];

	while (effect->kind != EFFECT_CALL && effect__falls_through(effect) &&
	       !effect__is_jump(effect) && effect < vector__last(&code->effects))
		effect++;

	const struct symbol *callee =
		symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, effect->target);

	return effect->kind == EFFECT_CALL && callee &&
	       str__starts_with(callee->raw_name, "runtime.morestack");
}

/* A Go function first checks its stack, and starts again once the runtime has grown that. */
static size_t after_stack_check(struct binary *binary, const struct decoded_function *code)
{
	size_t after = 0;

	for (size_t at = 0, target; binary->is_go && at < code->effects.count; at++) {
		const struct effect *effect = &code->effects.items[at];

		if (effect->kind == EFFECT_BRANCH &&
		    decoded_function__find_target(code, effect, &target) &&
		    calls_morestack(binary, code, target))
			after = at + 1;
	}
	return after;
}

/* The kernel accepts a probe on an atomic instruction, but never places it. */
static bool is_atomic(const struct decoded_function *code, size_t at)
{
	u64 address = code->effects.items[at].address;

	for (; at < code->effects.count && code->effects.items[at].address == address; at++) {
		if (code->effects.items[at].is_atomic)
			return true;
	}
	return false;
}

static size_t next_instruction(const struct decoded_function *code, size_t at)
{
	return decoded_function__first_from(code, code->effects.items[at].address + 1);
}

struct error *probe_points__entry(struct binary *binary, const struct symbol *function,
				  u64 *address)
{
	AUTO_MACHINE_CODE bytes = { 0 };
	AUTO_DECODED_FUNCTION code = { 0 };

	TRY(binary__read_code(binary, function, &bytes));
	decoded_function__init(&code, &bytes);
	for (size_t at = after_stack_check(binary, &code); at < code.effects.count;
	     at = next_instruction(&code, at)) {
		*address = code.effects.items[at].address;
		if (!is_atomic(&code, at))
			return NULL;
	}
	return error__new("it has no instruction that can take a probe");
}

static void open_cfi(struct cfi *cfi, void *context)
{
	const struct binary *binary = context;

	cfi__open(cfi, binary->root, binary->path, &binary->build_id);
}

/* A function gives up its frame before a tail call. A jump with the frame in place is a switch. */
static bool may_be_tail_call(struct binary *binary, u64 address)
{
	const struct architecture *architecture = architecture__of_machine(binary->machine);
	struct cfi *cfi = cfi__new(open_cfi, binary);
	const struct cfi_rule *rule =
		cfi__rule(cfi, segment_list__offset(&binary->segments, address));
	bool has_frame = rule && (rule->cfa.source != CFI_FROM_REGISTER ||
				  rule->cfa.base != architecture->stack_pointer ||
				  rule->cfa.offset != architecture->pushed_by_call);

	cfi__delete(cfi);
	return !has_frame;
}

static void reach(struct exit_search *search, struct binary *binary, const struct symbol *function)
{
	vector__for_each(known, &search->reached) {
		if (known->binary == binary && known->symbol.start == function->start)
			return;
	}
	if (search->reached.count < MOST_FUNCTIONS)
		vector__push(&search->reached, (struct reached_function){ binary, *function });
	else
		search->exits->is_open = true;
}

static void reach_import(struct exit_search *search, const char *name)
{
	vector__for_each(binary, search->loaded) {
		vector__for_each(symbol, &(*binary)->symbols.symbols) {
			if (symbol->kind == SYMBOL_FUNCTION && symbol->binding != SYMBOL_LOCAL &&
			    !strcmp(symbol->raw_name, name))
				reach(search, *binary, symbol);
		}
	}
}

static void follow(struct exit_search *search, struct binary *binary, const struct branch *jump)
{
	struct symbol function;

	if (!jump->import && !jump->target && !may_be_tail_call(binary, jump->address))
		return;
	search->exits->leaves = true;
	if (!jump->import && jump->target &&
	    binary__function_around(binary, jump->target, &function)) {
		reach(search, binary, &function);
		return;
	}

	/* The loader may bind an import to a preloaded library, or to code chosen for the CPU. */
	search->exits->is_open = true;
	if (jump->import)
		reach_import(search, jump->import);
}

/* The decoder turns a byte that is no instruction into a stop that is one byte long. */
static bool is_undecodable(const struct decoded_function *code, const struct effect *effect)
{
	return effect->kind == EFFECT_STOP && !effect->is_return &&
	       effect < vector__last(&code->effects) && effect[1].address == effect->address + 1;
}

static void search_function(struct exit_search *search, struct reached_function function)
{
	AUTO_DECODED_FUNCTION code = { 0 };
	AUTO_FREE branch_list jumps = { 0 };
	struct function_exits *exits = search->exits;

	decoded_function__read(&code, function.binary, &function.symbol);
	exits->is_open |= !code.effects.count;
	vector__for_each(effect, &code.effects) {
		/* What follows may be data, which a probe would change. */
		if (is_undecodable(&code, effect)) {
			exits->leaves = exits->is_open = true;
			function.symbol.end = effect->address;
			break;
		}
		if (effect->is_return)
			vector__push(&exits->returns,
				     (struct probe_point){ function.binary, effect->address });
	}
	branches__leaving(function.binary, &function.symbol, &jumps);
	vector__for_each(jump, &jumps)
		follow(search, function.binary, jump);
}

void probe_points__exits(struct binary *binary, const struct symbol *function,
			 const binary_list *loaded, struct function_exits *exits)
{
	struct exit_search search = { .loaded = loaded, .exits = exits };

	reach(&search, binary, function);
	for (size_t i = 0; i < search.reached.count; i++)
		search_function(&search, search.reached.items[i]);
	vector__exit(&search.reached);
}

static bool has_import(struct binary *binary, const char *name)
{
	map__for_each(slot, binary__slots(binary)) {
		if (slot->value.name && !strcmp(slot->value.name, name))
			return true;
	}
	return false;
}

/* @start is where the function called @name starts in this binary, or 0 if it is in another. */
static void add_after_calls(struct binary *binary, const struct symbol *caller, const char *name,
			    u64 start, probe_point_list *points)
{
	AUTO_DECODED_FUNCTION code = { 0 };
	AUTO_FREE branch_list calls = { 0 };

	branches__to_callees(binary, caller, &calls);
	vector__for_each(call, &calls) {
		size_t at;

		if (call->import ? strcmp(call->import, name) != 0
				 : !start || call->target != start)
			continue;
		if (!code.effects.count)
			decoded_function__read(&code, binary, caller);
		if (!decoded_function__find(&code, call->address, &at) ||
		    code.effects.items[at].kind != EFFECT_CALL)
			continue;
		at = next_instruction(&code, at);
		if (at < code.effects.count && !is_atomic(&code, at))
			vector__push(points, (struct probe_point){
						     binary, code.effects.items[at].address });
	}
}

void probe_points__after_calls(struct binary *caller, const struct binary *binary,
			       const struct symbol *function, probe_point_list *points)
{
	GUARD(address_set__exit) struct address_set starts = { 0 };
	struct symbol around;

	if (caller != binary && !has_import(caller, function->raw_name))
		return;
	vector__for_each(symbol, &caller->symbols.symbols) {
		if (symbol->kind == SYMBOL_FUNCTION)
			address_set__at(&starts, symbol->start);
	}
	vector__for_each(start, binary__function_starts(caller))
		address_set__at(&starts, *start);
	map__for_each(start, &starts) {
		if (binary__function_around(caller, start->key, &around))
			add_after_calls(caller, &around, function->raw_name,
					caller == binary ? function->start : 0, points);
	}
}
