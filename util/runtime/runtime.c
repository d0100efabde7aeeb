// SPDX-License-Identifier: GPL-2.0-only
#include "runtime/runtime.h"

#include <fnmatch.h>

/*
 * musl corrects glibc, whose names it shares. The common names come last, as they are the vaguest.
 */
const struct runtime *const runtimes[] = {
	&glibc_runtime,	 &musl_runtime,	    &rust_runtime,    &cpp_runtime,
	&openmp_runtime, &jvm_runtime,	    &cpython_runtime, &go_runtime,
	&mpi_runtime,	 &openblas_runtime, &common_runtime,  NULL,
};

const struct runtime *runtimes__matching(enum runtime_patterns list, const char *text)
{
	runtimes__for_each(runtime) {
		for (const char *const *pattern = runtime->patterns[list];
		     text && pattern && *pattern; pattern++) {
			if (!fnmatch(*pattern, text, 0))
				return runtime;
		}
	}
	return NULL;
}

bool runtimes__have_type(enum runtime_types list, Dwarf_Die *type)
{
	runtimes__for_each(runtime) {
		if (runtime->types[list] && data_type__is_one_of(type, runtime->types[list]))
			return true;
	}
	return false;
}

bool data_step__is_lock(struct data_step *step, u64 within)
{
	return within < step->size && runtimes__have_type(LOCK_TYPES, &step->type);
}

const char *runtimes__look_up(enum runtime_pairs list, const char *text)
{
	runtimes__for_each(runtime) {
		for (const struct pattern_and_text *pair = runtime->pairs[list];
		     text && pair && pair->pattern; pair++) {
			if (!fnmatch(pair->pattern, text, 0))
				return pair->text;
		}
	}
	return NULL;
}

const struct runtime *runtimes__find(struct dso *dso)
{
	runtimes__for_each(runtime) {
		if (runtime->is_in && runtime->is_in(dso))
			return runtime;
	}
	return NULL;
}

const char *runtimes__name_lock(const char *variable, struct interner *texts)
{
	runtimes__for_each(runtime) {
		const char *name = runtime->name_lock ? runtime->name_lock(variable, texts) : NULL;

		if (name)
			return name;
	}
	return variable;
}

const char *runtimes__remedy_for(enum lock_type type)
{
	runtimes__for_each(runtime) {
		if (runtime->own_lock_remedy && runtime->own_lock == type)
			return runtime->own_lock_remedy;
	}
	return NULL;
}
