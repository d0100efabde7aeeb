// SPDX-License-Identifier: GPL-2.0-only
#include "execution/sites/wrappers.h"

#include "base/str.h"
#include "names/own_code.h"
#include "runtime/runtime.h"
#include "symbol/demangle.h"

enum {
	MOST_WRAPPERS = 6,
	LONGEST_CALL = 7,     /* in bytes */
	LARGEST_HELPER = 512, /* a function that is searched for the calls that it makes */
	LARGEST_FUNCTION = 1 << 18,
};

/* One function of the machine's, with the frames that are inlined into it at this call. */
struct chain_link {
	const struct stack_frame *innermost, *host;
	struct code_address start; /* its address is 0 if the bounds are unknown */
	u64 end;
	const char *name;
};

struct call_chain {
	source_stack frames;
	VECTOR(struct chain_link) links;
	size_t first_own; /* the number of links, if none is the program's own */
};

static void call_chain__exit(struct call_chain *chain)
{
	vector__exit(&chain->frames);
	vector__exit(&chain->links);
}

void lock_wrappers__exit(struct lock_wrappers *wrappers)
{
	map__for_each(entry, &wrappers->functions)
		vector__exit(&entry->value.callees);
	known_functions__exit(&wrappers->functions);
	inline_depths__exit(&wrappers->users);
	stack_pairs__exit(&wrappers->learned);
}

static struct chain_link link_at(const source_stack *frames, const struct stack_frame *frame)
{
	struct chain_link link = { frame, frame, .start.dso = frame->dso };
	struct symbol bounds;

	while (link.host < vector__last(frames) && link.host[1].depth == frame->depth &&
	       link.host[1].address == frame->address && link.host[1].dso == frame->dso)
		link.host++;
	link.name = link.host->function;
	if (binary__function_around(dso__binary(frame->dso), frame->address, &bounds)) {
		link.start.address = bounds.start;
		link.end = bounds.end;
	}
	return link;
}

static void call_chain__read(struct call_chain *chain, struct namer *namer,
			     const struct stack *stack)
{
	namer__expand_user_stack(namer, stack, &chain->frames);

	const struct stack_frame *own = source_stack__find_own_frame(&chain->frames);

	for (size_t at = 0;
	     at < chain->frames.count && chain->links.count <= chain->first_own + MOST_WRAPPERS;) {
		struct chain_link link = link_at(&chain->frames, &chain->frames.items[at]);

		vector__push(&chain->links, link);
		chain->first_own += !own || link.host < own;
		at = (size_t)(link.host - chain->frames.items) + 1;
	}
}

/* The list is a copy, since asking for another may move the table. */
static branch_list callees_of(struct lock_wrappers *wrappers, struct code_address start, u64 end)
{
	struct known_function *function = known_functions__at(&wrappers->functions, start);

	if (!function->has_callees && start.address && end - start.address <= LARGEST_FUNCTION)
		branches__to_callees(dso__binary(start.dso),
				     &(struct symbol){ .start = start.address, .end = end },
				     &function->callees);
	function->has_callees = true;
	return function->callees;
}

/* The functions of which a caller must reach one. */
struct call_targets {
	const struct chain_link *links;
	size_t count;
	bool through_helpers;
};

static bool is_target(struct lock_wrappers *wrappers, struct dso *dso, const struct branch *call,
		      struct call_targets targets)
{
	const struct symbol *local = call->import ? NULL : dso__function_at(dso, call->target);
	const char *raw_name = local ? local->raw_name : call->import;

	for (const struct chain_link *link = targets.links; link < targets.links + targets.count;
	     link++) {
		if (call->target && call->target == link->start.address && dso == link->start.dso)
			return true;
		if (raw_name && link->name && (call->import || !link->start.dso) &&
		    !strcmp(demangle_briefly(raw_name, &wrappers->namer->texts), link->name))
			return true;
	}
	if (!targets.through_helpers || !local || local->end - local->start > LARGEST_HELPER)
		return false;

	const branch_list calls =
		callees_of(wrappers, (struct code_address){ dso, local->start }, local->end);

	targets.through_helpers = false;
	vector__for_each(inner, &calls) {
		if (is_target(wrappers, dso, inner, targets))
			return true;
	}
	return false;
}

/* Returns how many frames, from the outermost, the link's call has in common with @other. */
static u32 common_depth(struct namer *namer, const struct chain_link *link, u64 other)
{
	AUTO_FREE source_stack frames = { 0 };
	u32 depth = 1;

	stack_expander__add_instruction(namer->expander, link->start.dso, other, &frames);
	while (depth < frames.count && link->host - depth >= link->innermost &&
	       code_scope__equal((link->host - depth)->scope,
				 (vector__last(&frames) - depth)->scope))
		depth++;
	return depth;
}

static bool is_own_call(const struct chain_link *link, const branch_list *calls,
			const struct branch *call)
{
	u64 address = link->host->address;

	return address - call->address < LONGEST_CALL &&
	       (call == vector__last(calls) || call[1].address > address);
}

/* Returns the common depth with the link's nearest other call to a target, or 0 if it has none. */
static u32 find_other_call(struct lock_wrappers *wrappers, const struct chain_link *link,
			   struct call_targets targets)
{
	const branch_list calls = callees_of(wrappers, link->start, link->end);
	u32 depth = 0;

	vector__for_each(call, &calls) {
		if (!is_own_call(link, &calls, call) &&
		    is_target(wrappers, link->start.dso, call, targets)) {
			u32 common = common_depth(wrappers->namer, link, call->address);

			depth = MAX(depth, common);
		}
	}
	return depth;
}

static enum function_role role_of(const struct lock_wrappers *wrappers, struct code_address start)
{
	const struct known_function *function = known_functions__find(&wrappers->functions, start);

	return function ? function->role : FUNCTION_UNDECIDED;
}

static void decide(struct lock_wrappers *wrappers, const struct chain_link *link,
		   enum function_role role)
{
	if (link->start.address && !role_of(wrappers, link->start))
		known_functions__at(&wrappers->functions, link->start)->role = role;
}

/* Finds the link that also calls one of @targets, and marks those inside it as wrappers. */
static const struct chain_link *find_user(struct lock_wrappers *wrappers,
					  const struct call_chain *chain,
					  struct call_targets targets)
{
	for (size_t at = chain->first_own; at < chain->links.count; at++) {
		const struct chain_link *link = &chain->links.items[at];
		enum function_role role = role_of(wrappers, link->start);
		u32 depth =
			role == FUNCTION_WRAPS_LOCK ? 0 : find_other_call(wrappers, link, targets);

		if (!depth && role == FUNCTION_USES_LOCK)
			return NULL;
		if (!depth)
			continue;
		*inline_depths__at(&wrappers->users,
				   (struct code_address){ link->start.dso, link->host->address }) =
			depth;
		decide(wrappers, link, FUNCTION_USES_LOCK);
		for (size_t inner = chain->first_own; inner < at; inner++)
			decide(wrappers, &chain->links.items[inner], FUNCTION_WRAPS_LOCK);
		return link;
	}
	return NULL;
}

void lock_wrappers__learn(struct lock_wrappers *wrappers, const struct stack *waiter,
			  const struct stack *waker)
{
	GUARD(call_chain__exit) struct call_chain waiting = { 0 };
	GUARD(call_chain__exit) struct call_chain waking = { 0 };
	bool is_new;

	stack_pairs__claim(&wrappers->learned, (struct stack_pair){ waiter, waker }, &is_new);
	if (!is_new)
		return;
	call_chain__read(&waiting, wrappers->namer, waiter);
	call_chain__read(&waking, wrappers->namer, waker);

	struct call_targets takes = { waiting.links.items, waiting.links.count, false };
	const struct chain_link *releaser = find_user(wrappers, &waking, takes);
	struct chain_link release = { 0 };

	if (releaser && releaser != waking.links.items)
		release = releaser[-1];
	else if (waiting.first_own)
		release.name = runtimes__look_up(RELEASE_BY_TAKER,
						 waiting.links.items[waiting.first_own - 1].name);
	if ((release.name || release.start.address) &&
	    !find_user(wrappers, &waiting, (struct call_targets){ &release, 1, false }))
		find_user(wrappers, &waiting, (struct call_targets){ &release, 1, true });
}

bool lock_wrappers__waker_also_waits(struct lock_wrappers *wrappers, const struct stack *waiter,
				     const struct stack *waker)
{
	GUARD(call_chain__exit) struct call_chain waiting = { 0 };
	GUARD(call_chain__exit) struct call_chain waking = { 0 };

	call_chain__read(&waiting, wrappers->namer, waiter);
	call_chain__read(&waking, wrappers->namer, waker);

	/* A release calls syscall() too, so that counts only if the rest of the wait is inlined. */
	size_t skipped = waiting.first_own > 1;
	const struct call_targets waits = { waiting.links.items + skipped,
					    waiting.links.count - skipped,
					    .through_helpers = skipped };

	for (size_t at = waking.first_own; at < waking.links.count; at++) {
		if (find_other_call(wrappers, &waking.links.items[at], waits))
			return true;
	}
	return false;
}

/* Where no pair of stacks has decided, as in a deadlock or an idle wait, a name is all there is. */
static bool is_named_like_wrapper(const struct stack_frame *frame)
{
	static const char *const names[] = { "*futex*",	    "*::[Ll]ock",	   "*::[Uu]nlock",
					     "*::[Ww]ait",  "*::[Tt]imed*[Ww]ait", "*cond*_wait*",
					     "*mutex_lock", "*mutex_unlock" };

	return STR_MATCHES_ANY(names, frame->function) || stack_frame__is_library(frame);
}

static const struct stack_frame *step_past_wrappers(struct lock_wrappers *wrappers,
						    const source_stack *frames,
						    const struct stack_frame *own)
{
	for (const struct stack_frame *frame = own; frame <= vector__last(frames);) {
		struct chain_link link = link_at(frames, frame);
		enum function_role role = role_of(wrappers, link.start);
		const u32 *depth = inline_depths__find(
			&wrappers->users, (struct code_address){ frame->dso, frame->address });

		if (role == FUNCTION_WRAPS_LOCK) {
			frame = link.host + 1;
			continue;
		}
		if (depth && link.host - frame >= *depth &&
		    !stack_frame__is_library(link.host + 1 - *depth))
			return link.host + 1 - *depth;
		if (role == FUNCTION_USES_LOCK
			    ? frame == link.host || !stack_frame__is_library(frame)
			    : !is_named_like_wrapper(frame))
			return frame;
		frame++;
	}
	return own;
}

const struct stack_frame *lock_wrappers__find_user(struct lock_wrappers *wrappers,
						   const source_stack *frames,
						   const struct stack_frame *own)
{
	const struct stack_frame *user = step_past_wrappers(wrappers, frames, own);

	/* The outermost of the program's functions wraps nothing. */
	while (user > own && stack_frame__is_library(user))
		user--;
	return user;
}
