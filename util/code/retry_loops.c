// SPDX-License-Identifier: GPL-2.0-only
#include "code/retry_loops.h"

#include "base/str.h"
#include "code/branches.h"
#include "code/function.h"

enum {
	/* Unoptimized code takes a few instructions to get from a result to the branch on it. */
	LONGEST_CHECK = 8,
	LARGEST_FUNCTION = 1 << 17,
};

struct retry_search {
	struct dso *dso;
	const struct decoded_function *function;
	size_t wait; /* the position of the call that sleeps */
};

typedef bool search_goal(const struct retry_search *search, size_t at);

/* Returns the mangled name, or NULL. */
static const char *callee_of(const struct retry_search *search, size_t at)
{
	const effect_list *effects = &search->function->effects;
	struct branch call;

	if (effects->items[at].kind != EFFECT_CALL || at + 1 == effects->count ||
	    !branches__call_before(dso__binary(search->dso), effects->items[at + 1].address, &call))
		return NULL;

	const struct symbol *local =
		call.import ? NULL : dso__function_at(search->dso, call.target);

	return local ? local->raw_name : call.import;
}

/* The standard library's own wait spins and yields first. A call of anything else is work. */
static bool ends_loop(const struct retry_search *search, size_t at)
{
	static const char *const parts_of_wait[] = { "_ZSt*", "_ZNSt*", "_ZNKSt*", "sched_yield*" };

	return search->function->effects.items[at].kind == EFFECT_CALL &&
	       !STR_MATCHES_ANY(parts_of_wait, callee_of(search, at));
}

/* An atomic whose result decides nothing is a store, or a count of the waiters. */
static bool is_attempt(const struct retry_search *search, size_t at)
{
	static const char *const methods[] = { "_ZNSt*exchange*", "_ZNSt*test_and_set*" };
	const struct decoded_function *function = search->function;
	const struct effect *attempt = &function->effects.items[at];
	bool is_call = STR_MATCHES_ANY(methods, callee_of(search, at));
	u32 result = is_call ? register__bit(function->architecture->result)
			     : effect__written_registers(attempt);
	bool is_used = false;

	if (!is_call && !attempt->is_atomic)
		return false;
	for (size_t i = at + 1; i < MIN(at + LONGEST_CHECK, function->effects.count); i++) {
		const struct effect *effect = &function->effects.items[i];

		if (effect->kind == EFFECT_BRANCH)
			return is_used || i == at + 1;
		if (effect->kind == EFFECT_CALL || effect->is_atomic ||
		    !effect__falls_through(effect))
			break;
		is_used |= (effect->operands & result) != 0;
	}
	return false;
}

static bool is_wait(const struct retry_search *search, size_t at)
{
	return at == search->wait;
}

/* Finds the nearest effect that control can reach from @start, and that is a @goal. */
static bool find_nearest(const struct retry_search *search, size_t start, search_goal *goal,
			 size_t *found)
{
	const struct decoded_function *function = search->function;
	AUTO_FREE bool *is_seen = xcalloc(function->effects.count, sizeof(*is_seen));
	AUTO_VECTOR(size_t) queue = { 0 };

	vector__push(&queue, start);
	for (size_t i = 0; i < queue.count; i++) {
		size_t at = *found = queue.items[i], target;

		if (at >= function->effects.count || is_seen[at])
			continue;
		is_seen[at] = true;
		if (goal(search, at))
			return true;
		if (decoded_function__find_target(function, &function->effects.items[at], &target))
			vector__push(&queue, target);
		if (effect__falls_through(&function->effects.items[at]) && !ends_loop(search, at))
			vector__push(&queue, at + 1);
	}
	return false;
}

u64 retry_loop__find_attempt(struct dso *dso, u64 return_address)
{
	AUTO_DECODED_FUNCTION function = { 0 };
	size_t after_wait, attempt, wait;
	struct symbol bounds;

	if (!binary__function_around(dso__binary(dso), return_address - 1, &bounds) ||
	    bounds.end - bounds.start > LARGEST_FUNCTION)
		return 0;
	decoded_function__read(&function, dso__binary(dso), &bounds);
	if (!decoded_function__find(&function, return_address, &after_wait) || !after_wait)
		return 0;

	const struct retry_search search = { dso, &function, after_wait - 1 };

	if (!find_nearest(&search, after_wait, is_attempt, &attempt) ||
	    !find_nearest(&search, attempt, is_wait, &wait))
		return 0;
	return function.effects.items[attempt].address;
}
