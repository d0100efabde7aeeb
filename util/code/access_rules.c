// SPDX-License-Identifier: GPL-2.0-only
#include "code/access_rules.h"

enum {
	MOST_DEPTH = 4, /* of formulas within formulas */
	LARGEST_ACCESS = 64,
	MOST_BEFORE = MOST_ACCESSES * 3 / 4,
};

struct rule_compiler {
	struct access_rules *rules;
	const struct code_path *path;
	struct arena *arena;
	struct symbolic symbolic;
	size_t first_pending, barrier; /* the stores between these positions are pending */
};

static const struct formula *compile(struct rule_compiler *compiler, struct linear expression,
				     int depth);

static bool compile_term(struct rule_compiler *compiler, struct linear_term from, int depth,
			 struct formula_term *term)
{
	const struct symbolic_variable *variable =
		&compiler->symbolic.variables.items[from.variable];

	*term = (struct formula_term){
		.factor = from.factor,
		.kind = variable->kind,
		.size = variable->size,
		.perf_number =
			compiler->path->function->architecture->perf_numbers[variable->number],
		.is_frame = variable->is_frame,
		.is_overwritten = variable->is_overwritten,
	};
	if (variable->kind >= VARIABLE_SAMPLED)
		return true;
	if (variable->kind != VARIABLE_OPAQUE && depth)
		term->source = compile(compiler, variable->source, depth - 1);
	return term->source;
}

/* NULL if no sample can tell. At a @depth of 0, it must follow from the registers alone. */
static const struct formula *compile(struct rule_compiler *compiler, struct linear expression,
				     int depth)
{
	struct formula_term terms[MOST_TERMS];

	expression = symbolic__reduce(&compiler->symbolic, expression);
	if (expression.is_lost)
		return NULL;
	for (size_t i = 0; i < expression.count; i++)
		if (!compile_term(compiler, expression.terms[i], depth, &terms[i]))
			return NULL;

	size_t size = expression.count * sizeof(*terms);
	struct formula *formula = arena__alloc(compiler->arena, 1, sizeof(*formula) + size);

	formula->constant = expression.constant;
	formula->count = expression.count;
	memcpy(formula->terms, terms, size);
	return formula;
}

static bool leaves_frame(const struct rule_compiler *compiler, size_t at)
{
	const struct effect *effect = compiler->path->effects[at];

	return (effect->loads || effect->stores) &&
	       !symbolic__is_in_frame(&compiler->symbolic, &compiler->symbolic.addresses[at]);
}

/* Returns the position of the access or the barrier to blame, or else the count. */
static size_t find_blamed(const struct rule_compiler *compiler)
{
	const struct code_path *path = compiler->path;
	u64 sampled = path->effects[path->done]->address;

	for (size_t at = path->done, distance = 0; at--;) {
		distance += path->effects[at]->address != path->effects[at + 1]->address;
		if (distance > SKID)
			break;
		if (leaves_frame(compiler, at) || effect__is_barrier(path->effects[at]))
			return at;
	}
	for (size_t at = path->done; at < path->count && path->effects[at]->address == sampled;
	     at++)
		if (leaves_frame(compiler, at))
			return at;
	return path->count;
}

/* The thread waits at the barrier or the call at @at, for the stores since the barrier before. */
static void find_pending(struct rule_compiler *compiler, size_t at)
{
	const struct code_path *path = compiler->path;

	compiler->barrier = compiler->first_pending = at;
	while (compiler->first_pending &&
	       !effect__is_barrier(path->effects[compiler->first_pending - 1]))
		compiler->first_pending--;
	compiler->rules->waits_for_caller =
		decoded_function__follows_entry(path->function, path->effects[at]);
}

/* Returns false if the effect is no access, or one that is left out. */
static bool add_access(struct rule_compiler *compiler, size_t at, bool is_blamed)
{
	const struct code_path *path = compiler->path;
	const struct effect *effect = path->effects[at];

	bool is_pending = effect->stores && at >= compiler->first_pending && at < compiler->barrier;

	if (!leaves_frame(compiler, at) || !effect->size || effect->size > LARGEST_ACCESS ||
	    (path->ends_in_call && !is_pending))
		return false;

	struct access_rule found = {
		.address = compile(compiler, compiler->symbolic.addresses[at], MOST_DEPTH),
		.access = { .code_offset = effect->address - path->effects[path->done]->address,
			    .size = effect->size,
			    .reads = effect->loads,
			    .writes = effect->stores,
			    .is_atomic = effect->is_atomic,
			    .is_blamed = is_blamed,
			    .is_pending = is_pending,
			    .is_repeated = decoded_function__repeats_access(path->function, effect),
			    .has_stalled = is_blamed && at < path->done },
	};

	if (found.address || is_pending)
		vector__push(&compiler->rules->accesses, found);
	return found.address || is_pending;
}

/* The nearest come first. In a loop that was followed round, an instruction counts once. */
static void add_accesses(struct rule_compiler *compiler)
{
	const struct code_path *path = compiler->path;
	const struct effect *taken[MOST_BEFORE];
	size_t blamed = path->ends_in_call ? path->count : find_blamed(compiler), taken_count = 0;

	compiler->rules->has_blamed = blamed != path->count && leaves_frame(compiler, blamed);
	if (path->ends_in_call)
		find_pending(compiler, path->done);
	else if (blamed < path->done && effect__is_barrier(path->effects[blamed]))
		find_pending(compiler, blamed);
	for (size_t at = path->done; at-- && taken_count < MOST_BEFORE;)
		if ((blamed == at || blamed == path->count ||
		     path->effects[at] != path->effects[blamed]) &&
		    add_access(compiler, at, at == blamed))
			taken[taken_count++] = path->effects[at];
	for (size_t at = path->done;
	     at < path->count && compiler->rules->accesses.count < MOST_ACCESSES; at++) {
		bool is_taken = false;

		for (size_t i = 0; i < taken_count; i++)
			is_taken |= taken[i] == path->effects[at];
		if (!is_taken)
			add_access(compiler, at, at == blamed);
	}
}

static void add_slot_rules(struct rule_compiler *compiler)
{
	for (u32 i = 0; i < compiler->symbolic.variables.count; i++) {
		if (compiler->symbolic.variables.items[i].kind != VARIABLE_SLOT)
			continue;

		struct slot_rule rule = { .content = compile(compiler, linear__of(i), 0) };

		if (rule.content &&
		    compile_term(compiler, (struct linear_term){ 1, i }, 1, &rule.slot))
			vector__push(&compiler->rules->slots, rule);
	}
}

/* An equation that eliminates nothing is one between sampled registers. */
static void add_checks(struct rule_compiler *compiler)
{
	vector__for_each(equation, &compiler->symbolic.equations)
		if (!equation->pivot.factor)
			vector__push(&compiler->rules->checks,
				     compile(compiler, equation->zero, 0));
}

void access_rules__init(struct access_rules *rules, const struct code_path *path,
			struct arena *arena)
{
	struct rule_compiler compiler = { .rules = rules, .path = path, .arena = arena };

	*rules = (struct access_rules){ .bypass = path->bypass };
	symbolic__init(&compiler.symbolic, path);
	add_accesses(&compiler);
	add_slot_rules(&compiler);
	add_checks(&compiler);
	symbolic__exit(&compiler.symbolic);
}

void access_rules__exit(struct access_rules *rules)
{
	vector__exit(&rules->accesses);
	vector__exit(&rules->slots);
	vector__exit(&rules->checks);
}
