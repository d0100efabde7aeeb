// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/primitives.h"

#include <elf.h>
#include <fnmatch.h>
#include <linux/futex.h>

#include "base/str.h"
#include "code/branches.h"
#include "runtime/runtime.h"

bool library_frames__have(const struct library_frames *frames, const char *const *patterns)
{
	for (; *patterns; patterns++) {
		for (size_t i = 0; i < frames->count; i++) {
			if (!fnmatch(*patterns, frames->items[i].function ?: "", 0))
				return true;
		}
	}
	return false;
}

struct primitive primitive__named(const char *function)
{
	/* A template's arguments are the program's types, whatever they are called. */
	AUTO_FREE char *name = xstrndup(function ?: "",
					function && *function ? 1 + strcspn(function + 1, "<") : 0);

	runtimes__for_each(runtime) {
		for (const struct primitive_pattern *row = runtime->primitives; row && row->pattern;
		     row++) {
			if (!fnmatch(row->pattern, name, FNM_CASEFOLD))
				return row->primitive;
		}
	}
	return (struct primitive){ .type = LOCK_FUTEX };
}

/* The innermost match decides, unless a lock is built on it or an event is built on that lock. */
struct primitive primitive__of_frames(const struct library_frames *frames)
{
	struct primitive found = { .type = LOCK_FUTEX };

	for (size_t i = 0; i < frames->count && !found.is_never_lock; i++) {
		struct primitive outer = primitive__named(frames->items[i].function);

		if (found.type == LOCK_FUTEX ||
		    (outer.is_never_lock && outer.type == LOCK_CONDITION))
			found = outer;
		else if (lock_type__is_surely_lock(outer.type) &&
			 !lock_type__is_surely_lock(found.type))
			found.type = outer.type;
	}
	found.is_32_bit = dso__binary(frames->user->dso)->machine == EM_386;
	runtimes__for_each(runtime) {
		if (runtime->refine_primitive)
			runtime->refine_primitive(&found, frames);
	}
	return found;
}

bool function__has_word(const char *function, const char *word)
{
	for (const char *at = function; at && (at = strcasestr(at, word)); at++) {
		/* A capital starts a word, as in DbLock, unless it follows another, as in BLOCK. */
		const char *joined_by = *at == 'l' ? "bBcC" : *at == 'L' ? "BC" : "";

		if (at == function || !strchr(joined_by, at[-1]) || (*at == 'L' && at[1] == 'o'))
			return true;
	}
	return false;
}

const char *library_function__public_name(const char *function)
{
	static const char *const prefixes[] = { "_", "GI_", "_", "libc_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		while (str__starts_with(function, prefixes[i]))
			function += strlen(prefixes[i]);
	}
	return function;
}

bool function__calls_word(struct dso *dso, u64 address, const char *word)
{
	const struct symbol *function =
		dso->identity.kind == DSO_FILE ? dso__function_at(dso, address) : NULL;
	AUTO_FREE branch_list calls = { 0 };

	if (function)
		branches__to_callees(dso__binary(dso), function, &calls);
	vector__for_each(call, &calls) {
		const struct symbol *callee =
			call->target ? dso__function_at(dso, call->target) : NULL;

		if (function__has_word(call->import ?: callee ? callee->raw_name : NULL, word))
			return true;
	}
	return false;
}

enum lock_type primitive__type_of_call(struct primitive primitive, const struct futex_call *call,
				       const struct machine *machine)
{
	if (futex_call__inherits(call))
		return LOCK_USER_MUTEX;
	if (futex_call__is_among(call, 1U << FUTEX_WAIT_REQUEUE_PI))
		return LOCK_CONDITION;
	runtimes__for_each(runtime) {
		enum lock_type type = runtime->type_of_call
					      ? runtime->type_of_call(call, primitive, machine)
					      : LOCK_UNKNOWN;

		if (type)
			return type;
	}
	return primitive.type;
}

u64 primitive__lock_address(struct primitive primitive, const struct futex_call *call,
			    enum lock_type type)
{
	bool is_plain_mutex =
		type == LOCK_USER_MUTEX && futex_call__is_among(call, 1U << FUTEX_WAIT);

	return primitive.layout && !is_plain_mutex ? primitive.layout->find_start(call, type)
						   : call->address;
}

u32 primitive__owner(struct primitive primitive, struct lock_memory memory,
		     const struct machine *machine)
{
	u32 tid = primitive.read_owner ? primitive.read_owner(memory, &primitive) : 0;

	return machine__has_thread(machine, tid) ? tid : 0;
}
