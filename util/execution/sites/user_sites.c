// SPDX-License-Identifier: GPL-2.0-only
/* Reads the user's part of a stack: the library's frames say what it is, and the next whose. */

#include "base/str.h"
#include "code/retry_loops.h"
#include "execution/sites/sites.h"
#include "names/locks.h"
#include "names/own_code.h"

enum {
	MOST_UNNAMED_FRAMES = 2
};

static bool names_primitive(const char *function)
{
	return primitive__named(function).type != LOCK_FUTEX;
}

/* A wrapper sees just some mutex, so the calls that lead to it may tell more. */
static void find_calls(struct lock_site *site, const source_stack *frames,
		       const struct stack_frame *own, const struct stack_frame *user,
		       const struct stack *stack)
{
	size_t depth = stack->kernel_depth;

	for (const struct stack_frame *frame = own;
	     frame <= vector__last(frames) && site->call_count < SITE_CALLS; frame++) {
		if (frame->depth > depth)
			site->calls[site->call_count++] =
				stack->frames[depth = frame->depth]->location;
		if (frame >= user && !function__has_word(frame->function, "lock"))
			break;
	}
}

/* Without a PLT, clang keeps a lock function's address in a register for the calls of a loop. */
static bool points_to_lock_functions(const struct stack_frame *own)
{
	const struct symbol *function = dso__function_at(own->dso, own->address);
	AUTO_FREE branch_list loads = { 0 };

	if (function)
		branches__prepared(dso__binary(own->dso), function, &loads);
	vector__for_each(load, &loads) {
		if (names_primitive(load->import))
			return true;
	}
	return false;
}

/*
 * A program calls its lock functions by name. So where it called through a pointer, that led to a
 * function of its own, which then left by a tail call and can't be named.
 */
static bool hides_a_function(const source_stack *frames, const struct stack_frame *own)
{
	struct branch call;

	return own != frames->items && own->function && !own->is_tail_call &&
	       own[-1].dso != own->dso && own->dso->identity.kind == DSO_FILE &&
	       !branches__call_before(dso__binary(own->dso), own->address + 1, &call) &&
	       !points_to_lock_functions(own);
}

/* These only break a tie, where one thread always waits and another always wakes it. */
static void read_wrapper_names(struct lock_site *site, const struct stack_frame *own,
			       const struct stack_frame *user)
{
	for (const struct stack_frame *frame = own; frame == own || frame < user; frame++) {
		const char *name = frame->function;

		site->has_lock_name |=
			function__has_word(name, "lock") || function__has_word(name, "acquire");
		site->has_unlock_name |=
			function__has_word(name, "unlock") || function__has_word(name, "release");
		site->has_barrier_name |= function__has_word(name, "barrier");
		if (frame < user && !stack_frame__is_library(frame)) {
			site->wrapper = name;
			if (code_scope__lacks_parameters(frame->scope))
				site->sole_lock_wrapper =
					(struct code_address){ frame->dso, frame->address };
		}
	}
}

static void find_retried_atomic(struct lock_site *site, struct namer *namer)
{
	const struct location call = site->calls[0];
	struct dso *dso = machine__dso(namer->machine, (u32)call.dso_id);

	if (!site->call_count || dso->identity.kind != DSO_FILE ||
	    site->primitive.type != LOCK_FUTEX ||
	    !(futex_interface__named(site->call.name) ||
	      !strcmp(site->call.name ?: "", "sched_yield")))
		return;

	u64 return_address = dso__address(dso, call.offset);
	u64 attempt = retry_loop__find_attempt(dso, return_address);

	site->retries_atomic = attempt;
	if (attempt)
		site->atomic_name = namer__lock_operand(
			namer,
			(struct location){ call.offset + attempt - return_address, call.dso_id });
}

/* A stripped program often still exports most of its functions, which say more than an address. */
static const struct stack_frame *nearest_named(const source_stack *frames,
					       const struct stack_frame *frame)
{
	size_t count =
		MIN((size_t)(frames->items + frames->count - frame), MOST_UNNAMED_FRAMES + 1);

	for (size_t i = 0; i < count; i++) {
		const struct stack_frame *caller = frame + i;

		if (caller->dso != frame->dso || stack_frame__is_library(caller))
			break;
		if (caller->function)
			return caller;
	}
	return frame;
}

/* A runtime's own functions say little where it has named the code that it runs. */
static const struct stack_frame *find_managed_frame(const source_stack *frames)
{
	vector__for_each(frame, frames) {
		if (dso__is_generated(frame->dso) && frame->function &&
		    !stack_frame__is_library(frame))
			return frame;
	}
	return NULL;
}

void site__read_user_stack(struct lock_site *site, struct sites *sites, const struct stack *stack,
			   bool is_user_lock)
{
	struct namer *namer = sites->namer;
	AUTO_FREE source_stack frames = { 0 };

	namer__expand_user_stack(namer, stack, &frames);
	if (!frames.count)
		return;

	const struct stack_frame *own = source_stack__own_frame(&frames), *user = own;

	site->is_in_library = !source_stack__find_own_frame(&frames);
	if (!site->is_in_library)
		user = lock_wrappers__find_user(&sites->wrappers, &frames, own);
	read_wrapper_names(site, own, user);
	find_calls(site, &frames, own, user, stack);
	user = nearest_named(&frames, user);
	if (find_managed_frame(&frames)) {
		site->runtime_call = (struct code_address){ user->dso, user->address };
		user = find_managed_frame(&frames);
	}

	vector__for_each(frame, &frames) {
		vector__push(&site->stack, namer__function_and_line(namer, frame));
		if (frame >= user)
			vector__push(&site->callers,
				     (struct stack_entry){ namer__function(namer, frame),
							   source_stack__kind(&frames, frame) });
	}
	site->function = namer__function(namer, user);
	site->hides_function = is_user_lock && user == own && hides_a_function(&frames, own);
	if (site->hides_function)
		site->function = site->callers.items[0].name =
			interner__printf(&namer->texts, "[callback of %s]", site->function);
	site->label = site->label ?: namer__function_and_line(namer, user);
	site->source = user->source;
	site->dso = user->dso;
	site->address = user->address;
	site->primitive = primitive__of_frames(&(struct library_frames){
		frames.items, (size_t)(own - frames.items) + site->is_in_library, own });
	find_retried_atomic(site, namer);
}
