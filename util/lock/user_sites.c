// SPDX-License-Identifier: GPL-2.0-only
/* Reads the stack of a futex call: the library's frames say what it is, and the next one whose. */
#include <fnmatch.h>

#include "base/str.h"
#include "code/branches.h"
#include "lock/sites.h"
#include "names/own_code.h"

/* Where the program calls the kernel itself, these are its own lock's insides. */
static const char *const own_locking_functions[] = {
	"*futex*", "*_lock",	"*_unlock",  "*::lock", "*::unlock", "lock",
	"unlock",  "*_acquire", "*_release", "*_wait",	"*_wake",
};

/* The innermost frame that matches decides. Letter case does not count. */
static const struct kind {
	const char *pattern;
	enum lock_type type;
	enum futex_layout layout;
} kinds[] = {
	{ "*pthread_cond_*", LOCK_CONDITION, LAYOUT_GLIBC_CONDITION },
	{ "cnd_*", LOCK_CONDITION, LAYOUT_GLIBC_CONDITION },
	{ "*pthread_rwlock_*rdlock*", LOCK_USER_READ, LAYOUT_GLIBC_RWLOCK },
	{ "*pthread_rwlock_*wrlock*", LOCK_USER_WRITE, LAYOUT_GLIBC_RWLOCK },
	{ "std::*rwlock*::read*", LOCK_USER_READ, LAYOUT_RUST_RWLOCK },
	{ "std::*rwlock*::write*", LOCK_USER_WRITE, LAYOUT_RUST_RWLOCK },
	{ "*rwlock*shared*", LOCK_USER_READ, LAYOUT_PLAIN },
	{ "*rwlock*", LOCK_USER_WRITE, LAYOUT_PLAIN },
	{ "*condvar*", LOCK_CONDITION, LAYOUT_PLAIN },
	{ "*cond_wait*", LOCK_CONDITION, LAYOUT_PLAIN },
	{ "*mutex*::await*", LOCK_CONDITION, LAYOUT_PLAIN },
	{ "*__atomic_futex_*", LOCK_CONDITION, LAYOUT_PLAIN }, /* a future */
	{ "*barrier*", LOCK_BARRIER, LAYOUT_PLAIN },
	{ "*latch*", LOCK_BARRIER, LAYOUT_PLAIN },
	{ "*join*", LOCK_JOIN, LAYOUT_PLAIN },
	{ "std::*park*", LOCK_PARKED, LAYOUT_PLAIN },
	{ "*mutex*", LOCK_USER_MUTEX, LAYOUT_PLAIN },
	{ "mtx_*", LOCK_USER_MUTEX, LAYOUT_PLAIN },
	{ "*lll_lock_wait*", LOCK_USER_MUTEX, LAYOUT_PLAIN },
	{ "*sem_*wait*", LOCK_USER_SEMAPHORE, LAYOUT_PLAIN },
	{ "*semaphore*", LOCK_USER_SEMAPHORE, LAYOUT_PLAIN },
};

/* The first frame of the program's own; the last one if there is none. */
static size_t own_frame(const source_stack *frames)
{
	const struct stack_frame *all = frames->items;
	size_t own = (size_t)(source_stack__own_frame(frames) - all);

	if (own > 1 || (own && strcmp(all[0].function ?: "", "syscall") != 0))
		return own;
	while (own + 1 < frames->count &&
	       (STR_MATCHES_ANY(own_locking_functions, all[own].function) ||
		stack_frame__is_library(&all[own])))
		own++;
	return own;
}

static const struct kind *kind_of(const struct stack_frame *frames, size_t count)
{
	for (const struct stack_frame *frame = frames; frame < frames + count; frame++) {
		/* A template's arguments are the program's types, whatever they are called. */
		const char *function = frame->function ?: "";
		AUTO_FREE char *name =
			xstrndup(function, *function ? 1 + strcspn(function + 1, "<") : 0);

		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
			if (!fnmatch(kinds[i].pattern, name, FNM_CASEFOLD))
				return &kinds[i];
		}
	}
	return NULL;
}

/* A wrapper of the program's own sees just some mutex, so the call to it may tell more. */
static void find_calls(struct lock_site *site, const source_stack *frames,
		       const struct stack_frame *own, const struct stack *stack)
{
	size_t depth = 0;

	for (const struct stack_frame *frame = own;
	     frame < frames->items + frames->count && site->call_count < SITE_CALLS; frame++) {
		if (frame->depth > depth)
			site->calls[site->call_count++] =
				stack->frames[depth = frame->depth]->location;
		if (!strcasestr(frame->function ?: "", "lock"))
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
		if (kind_of(&(struct stack_frame){ .function = load->import }, 1))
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
	       own[-1].dso != own->dso &&
	       !branches__call_before(dso__binary(own->dso), own->address + 1, &call) &&
	       !points_to_lock_functions(own);
}

/* CPython has no other use for condition variables. */
static bool is_python(const struct dso *dso)
{
	return !fnmatch("python[23]*", dso->name, 0) || !fnmatch("libpython*", dso->name, 0) ||
	       !strcmp(dso->name, "python");
}

void site__read_user_stack(struct lock_site *site, struct sites *sites, const struct stack *stack)
{
	AUTO_FREE source_stack frames = { 0 };

	site->type = LOCK_FUTEX;
	namer__expand_stack(sites->namer, stack, &frames);
	if (!frames.count)
		return;

	const struct stack_frame *own = &frames.items[own_frame(&frames)];
	const struct kind *kind =
		kind_of(frames.items, (size_t)(own - frames.items) + stack_frame__is_library(own));

	vector__for_each(frame, &frames) {
		vector__push(&site->stack, namer__function_and_line(sites->namer, frame));
		if (frame > own)
			vector__push(&site->callers, namer__function(sites->namer, frame));
	}
	site->function = namer__function(sites->namer, own);
	site->label = namer__function_and_line(sites->namer, own);
	if (hides_a_function(&frames, own))
		site->function =
			interner__printf(&sites->namer->texts, "[callback of %s]", site->function);
	site->is_in_library = stack_frame__is_library(own);
	site->source = own->source;
	site->dso = own->dso;
	site->address = own->address;
	find_calls(site, &frames, own, stack);
	if (kind) {
		site->type = kind->layout == LAYOUT_GLIBC_CONDITION && is_python(own->dso)
				     ? LOCK_GIL
				     : kind->type;
		site->layout = kind->layout;
	}
	if (dso__problem(own->dso))
		notes__warn(sites->notes, "some callers have no names: %s", dso__problem(own->dso));
}
