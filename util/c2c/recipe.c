// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/recipe.h"

enum {
	MOST_DEPTH = 4, /* of formulas within formulas */
	LARGEST_ACCESS = 64,
	MOST_BEFORE = MOST_ACCESSES * 3 / 4,
};

struct compiler {
	struct recipe *recipe;
	const struct run *run;
	struct arena *arena;
	struct symbolic symbolic;
};

static const struct formula *compile(struct compiler *compiler, struct form form, int depth);

static bool compile_term(struct compiler *compiler, struct form_term from, int depth,
			 struct formula_term *term)
{
	const struct variable *variable = &compiler->symbolic.variables.items[from.variable];

	*term = (struct formula_term){
		.factor = from.factor,
		.kind = variable->kind,
		.size = variable->size,
		.perf_number = compiler->run->routine->architecture->perf_numbers[variable->number],
		.is_frame = variable->is_frame,
	};
	if (variable->kind >= VARIABLE_SAMPLED)
		return true;
	if (variable->kind != VARIABLE_OPAQUE && depth)
		term->source = compile(compiler, variable->source, depth - 1);
	return term->source;
}

/* NULL if no sample can tell. At a @depth of 0, it must follow from the registers alone. */
static const struct formula *compile(struct compiler *compiler, struct form form, int depth)
{
	struct formula_term terms[MOST_TERMS];

	form = symbolic__reduce(&compiler->symbolic, form);
	if (form.is_lost)
		return NULL;
	for (size_t i = 0; i < form.count; i++)
		if (!compile_term(compiler, form.terms[i], depth, &terms[i]))
			return NULL;

	size_t size = form.count * sizeof(*terms);
	struct formula *formula = arena__alloc(compiler->arena, 1, sizeof(*formula) + size);

	formula->constant = form.constant;
	formula->count = form.count;
	memcpy(formula->terms, terms, size);
	return formula;
}

static bool leaves_frame(const struct compiler *compiler, size_t at)
{
	const struct effect *effect = compiler->run->effects[at];

	return (effect->loads || effect->stores) &&
	       !symbolic__is_in_frame(&compiler->symbolic, &compiler->symbolic.addresses[at]);
}

/* The position of the access to blame, whether its address can be had or not; else the count. */
static size_t find_blamed(const struct compiler *compiler)
{
	const struct run *run = compiler->run;
	u64 sampled = run->effects[run->done]->address;

	for (size_t at = run->done, distance = 0; at--;) {
		distance += run->effects[at]->address != run->effects[at + 1]->address;
		if (distance > SKID)
			break;
		if (leaves_frame(compiler, at))
			return at;
	}
	for (size_t at = run->done; at < run->count && run->effects[at]->address == sampled; at++)
		if (leaves_frame(compiler, at))
			return at;
	return run->count;
}

/* Returns false if the effect is no access, or one that is left out. */
static bool add_access(struct compiler *compiler, size_t at, bool is_blamed)
{
	const struct run *run = compiler->run;
	const struct effect *effect = run->effects[at];

	if (!leaves_frame(compiler, at) || !effect->size || effect->size > LARGEST_ACCESS)
		return false;

	struct recipe_access found = {
		.address = compile(compiler, compiler->symbolic.addresses[at], MOST_DEPTH),
		.access = { .code.offset = effect->address - run->effects[run->done]->address,
			    .size = effect->size,
			    .reads = effect->loads,
			    .writes = effect->stores,
			    .is_atomic = effect->is_atomic,
			    .is_blamed = is_blamed,
			    .has_stalled = is_blamed && at < run->done },
	};

	if (found.address)
		vector__push(&compiler->recipe->accesses, found);
	return found.address;
}

/* The nearest come first. In a loop that was followed round, an instruction counts once. */
static void add_accesses(struct compiler *compiler)
{
	const struct run *run = compiler->run;
	const struct effect *taken[MOST_BEFORE];
	size_t blamed = find_blamed(compiler), taken_count = 0;

	compiler->recipe->has_blamed = blamed != run->count;
	for (size_t at = run->done; at-- && taken_count < MOST_BEFORE;)
		if ((blamed == at || blamed == run->count ||
		     run->effects[at] != run->effects[blamed]) &&
		    add_access(compiler, at, at == blamed))
			taken[taken_count++] = run->effects[at];
	for (size_t at = run->done;
	     at < run->count && compiler->recipe->accesses.count < MOST_ACCESSES; at++) {
		bool is_taken = false;

		for (size_t i = 0; i < taken_count; i++)
			is_taken |= taken[i] == run->effects[at];
		if (!is_taken)
			add_access(compiler, at, at == blamed);
	}
}

static void add_lessons(struct compiler *compiler)
{
	for (u32 i = 0; i < compiler->symbolic.variables.count; i++) {
		if (compiler->symbolic.variables.items[i].kind != VARIABLE_CELL)
			continue;

		struct lesson lesson = { .content = compile(compiler, form__of(i), 0) };

		if (lesson.content &&
		    compile_term(compiler, (struct form_term){ 1, i }, 1, &lesson.cell))
			vector__push(&compiler->recipe->lessons, lesson);
	}
}

/* An equation that eliminates nothing is one between sampled registers. */
static void add_checks(struct compiler *compiler)
{
	vector__for_each(equation, &compiler->symbolic.equations)
		if (!equation->pivot.factor)
			vector__push(&compiler->recipe->checks,
				     compile(compiler, equation->zero, 0));
}

void recipe__init(struct recipe *recipe, const struct run *run, struct arena *arena)
{
	struct compiler compiler = { .recipe = recipe, .run = run, .arena = arena };

	*recipe = (struct recipe){ 0 };
	symbolic__init(&compiler.symbolic, run);
	add_accesses(&compiler);
	add_lessons(&compiler);
	add_checks(&compiler);
	symbolic__exit(&compiler.symbolic);
}

void recipe__exit(struct recipe *recipe)
{
	vector__exit(&recipe->accesses);
	vector__exit(&recipe->lessons);
	vector__exit(&recipe->checks);
}
