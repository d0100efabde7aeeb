// SPDX-License-Identifier: GPL-2.0-only
#include "code/tail_calls.h"

#include "code/branches.h"

enum {
	MOST_FUNCTIONS = 128 /* that one search decodes */
};

/*
 * How unlikely a candidate path is. One that ends in code without a name lies between the first
 * two: it is the distance from there to the callee.
 */
enum penalty {
	PENALTY_NONE = 0,
	PENALTY_ELSEWHERE = 1 << 16, /* it enters a third binary */
	PENALTY_UNSEEN,		     /* it takes a jump that can't be followed */
	PENALTY_DEAD_END,
};

struct candidate {
	struct tail_path path;
	u32 penalty;
};

struct tail_search {
	struct code_place callee;
	const struct symbol *function; /* the callee's, or NULL */
	const struct symbol *entered[LONGEST_TAIL_PATH];
	unsigned int functions;
};

static struct candidate follow(struct tail_search *search, struct dso *dso,
			       const struct branch *branch, size_t depth);

static void keep_better(struct candidate *best, const struct candidate *candidate)
{
	if (candidate->penalty < best->penalty ||
	    (candidate->penalty == best->penalty && candidate->penalty < PENALTY_DEAD_END &&
	     candidate->path.count < best->path.count))
		*best = *candidate;
}

/* Compilers split "f.cold" and "f.part.0" off "f". */
static bool is_same_function(const struct symbol *a, const struct symbol *b)
{
	size_t length = strcspn(a->raw_name, ".");

	return a == b || (b && length && length == strcspn(b->raw_name, ".") &&
			  !memcmp(a->raw_name, b->raw_name, length) &&
			  (strstr(a->raw_name, ".cold") || strstr(b->raw_name, ".cold") ||
			   strstr(b->raw_name, ".part.")));
}

static bool may_decode(struct tail_search *search, const struct symbol *function, size_t depth)
{
	for (size_t i = 0; i < depth; i++)
		if (search->entered[i] == function)
			return false;
	return depth + 1 < LONGEST_TAIL_PATH && ++search->functions <= MOST_FUNCTIONS;
}

static struct candidate leave(struct tail_search *search, struct dso *dso,
			      const struct symbol *function, const char *import, size_t depth)
{
	struct candidate best = { .path = { .hops = { { { dso, function->start }, import, false } },
					    .count = 1 },
				  .penalty = PENALTY_DEAD_END };
	AUTO_FREE branch_list jumps = { 0 };

	if (may_decode(search, function, depth))
		branches__leaving(dso__binary(dso), function, &jumps);
	search->entered[depth] = function;
	vector__for_each(jump, &jumps) {
		struct candidate candidate = follow(search, dso, jump, depth + 1);

		candidate.path.hops[candidate.path.count++] =
			(struct tail_hop){ { dso, jump->address }, import, false };
		keep_better(&best, &candidate);
	}
	return best;
}

static struct candidate enter(struct tail_search *search, struct code_place place,
			      const char *import, size_t depth)
{
	const struct symbol *function = dso__function_at(place.dso, place.address);
	bool is_callees_dso = place.dso == search->callee.dso;
	u64 distance = search->callee.address - place.address;

	if (function && is_callees_dso && is_same_function(function, search->function))
		return (struct candidate){ .path.callee_import = import, .penalty = PENALTY_NONE };
	if (function)
		return leave(search, place.dso, function, import, depth);
	if (is_callees_dso && !search->function && distance < PENALTY_ELSEWHERE)
		return (struct candidate){ .penalty = (u32)distance };
	return (struct candidate){ .penalty = PENALTY_UNSEEN };
}

/* A library may have several versions of a function. */
static void enter_by_name(struct tail_search *search, struct dso *dso, const char *import,
			  size_t depth, struct candidate *best)
{
	vector__for_each(symbol, &dso__binary(dso)->symbols.symbols) {
		if (symbol->kind == SYMBOL_FUNCTION && !strcmp(symbol->raw_name, import)) {
			struct candidate candidate = enter(
				search, (struct code_place){ dso, symbol->start }, import, depth);

			keep_better(best, &candidate);
		}
	}
}

static struct candidate follow(struct tail_search *search, struct dso *dso,
			       const struct branch *branch, size_t depth)
{
	struct candidate best = { .penalty = UINT32_MAX };
	bool is_in_stub = dso == search->callee.dso && search->function &&
			  search->function->start == branch->target;

	if (!branch->import && !branch->target)
		return (struct candidate){ .penalty = PENALTY_UNSEEN };
	if (!branch->import || is_in_stub)
		return enter(search, (struct code_place){ dso, branch->target }, NULL, depth);

	enter_by_name(search, search->callee.dso, branch->import, depth, &best);
	if (dso != search->callee.dso)
		enter_by_name(search, dso, branch->import, depth, &best);
	if (best.penalty != UINT32_MAX)
		return best;
	return (struct candidate){
		.path = { .hops = { { search->callee, branch->import, true } }, .count = 1 },
		.penalty = PENALTY_ELSEWHERE,
	};
}

bool tail_path__find(struct tail_path *path, struct code_place return_address,
		     struct code_place callee)
{
	struct tail_search search = { .callee = callee,
				      .function = dso__function_at(callee.dso, callee.address) };
	struct branch call;

	if (!branches__call_before(dso__binary(return_address.dso), return_address.address, &call))
		return false;
	*path = follow(&search, return_address.dso, &call, 0).path;
	return true;
}
