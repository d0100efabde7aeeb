// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *runtime* is a library or a language's support code that programs are built on. All that
 * perfline knows about one stands in a file of this folder, as a `const struct runtime`. Analyses
 * ask the whole table, through the functions below and those of primitives.h, and never name a
 * runtime.
 *
 * To add one, write its file, declare it here, and give it a row in runtime.c.
 */
#pragma once

#include "runtime/primitives.h"
#include "symbol/dwarf/data_path.h"
#include "symbol/dwarf/data_type.h"

/* Each of these is a list of the shell's patterns. */
enum runtime_patterns {
	/* A frame that matches any of these is not the program's own code. */
	LIBRARY_BINARIES,
	LIBRARY_SOURCES,
	LIBRARY_FUNCTIONS,

	STARTUP_FUNCTIONS, /* These lie at the root of a stack that has no code of the program's. */
	THREAD_STARTS,	   /* So do these, which must never match a function of the program's. */
	THREAD_MANAGEMENT, /* These start, end or join a thread. */

	/* Threads that have no task meet in these, so sharing there is not the program's doing. */
	SCHEDULER_BINARIES,
	SCHEDULER_FUNCTIONS,

	POLLING_FUNCTIONS, /* All that runs under these is a wait for other processes to catch up.
			    */
	PARALLEL_REGIONS,  /* The compiler makes the body of a parallel loop into such a symbol. */

	/*
	 * These variables hold *proxy words*. A futex has 32 bits, so a wait for an atomic of
	 * another size sleeps on the word that its address hashes to.
	 */
	PROXY_WORD_TABLES,
	RUNTIME_PATTERN_LISTS,
};

/* Each of these lists the names of types, without a scope or a template's arguments. */
enum runtime_types {
	LOCK_TYPES,	 /* Threads wait on these. */
	CONDITION_TYPES, /* These are the condition variables among them. */
	ATOMIC_TYPES,

	/* These own a block on the heap. */
	BOX_TYPES,	      /* Its members lead to a pointer to the block. */
	VECTOR_TYPES,	      /* The block has elements of the template's first argument. */
	SHARED_POINTER_TYPES, /* The block may have reference counts, and then one such element. */
	COUNTED_BLOCK_TYPES,  /* This is itself a block, with reference counts and a value. */
	RUNTIME_TYPE_LISTS,
};

/* Each of these pairs a pattern with a text. */
enum runtime_pairs {
	RELEASE_BY_TAKER,	 /* gives the function that undoes a lock function */
	COUNT_MEMBER_BY_CHANGER, /* gives the member that holds a smart pointer's reference count */
	LOCK_REMEDY_BY_CALL, /* gives a sentence on the lock that a library function takes inside */
	POOL_SETTING_BY_BINARY, /* gives the variable that sets how many threads a library starts */
	RUNTIME_PAIR_LISTS,
};

struct pattern_and_text {
	const char *pattern, *text;
};

struct primitive_pattern {
	const char *pattern; /* Letter case does not count. */
	struct primitive primitive;
};

/* clang-format off */
#define PATTERNS(...) (const char *const[]){ __VA_ARGS__, NULL }
#define PAIRS(...) (const struct pattern_and_text[]){ __VA_ARGS__, { 0 } }
#define PRIMITIVES(...) (const struct primitive_pattern[]){ __VA_ARGS__, { 0 } }
/* clang-format on */

/* Any member may be NULL. Each list ends with an entry of zeros. */
struct runtime {
	const char *name; /* Reports call its binaries so. */
	const char *const *patterns[RUNTIME_PATTERN_LISTS];
	const char *const *types[RUNTIME_TYPE_LISTS];
	const struct pattern_and_text *pairs[RUNTIME_PAIR_LISTS];

	/* These recognize its locks and its other waits. The first pattern that matches counts. */
	const struct primitive_pattern *primitives;

	/* Corrects what the names of single functions suggest, with the whole of a wait's stack. */
	void (*refine_primitive)(struct primitive *primitive, const struct library_frames *frames);

	/* Returns the type that a futex call's arguments give away, or LOCK_UNKNOWN. */
	enum lock_type (*type_of_call)(const struct futex_call *call, struct primitive primitive,
				       const struct machine *machine);

	/*
	 * Returns what the source calls a lock whose @variable the compiler has made up, or NULL.
	 */
	const char *(*name_lock)(const char *variable, struct interner *texts);

	/*
	 * Whether the binary is, or has inside it, this runtime. The rest applies only where it
	 * does.
	 */
	bool (*is_in)(struct dso *dso);
	enum language language; /* of such a binary's code; 0 if it may be any */
	const char *blind_spot; /* a clause that says which of its waits no recording shows */
	const char *blind_spot_advice; /* a sentence that says what does */
	const char *frames_advice; /* a sentence that says how to get the frames of its language */

	/*
	 * A runtime with parallel regions has these clauses, which say how to give each thread one
	 * block of a loop. A language without its own gets C's.
	 */
	const char *contiguous_blocks_advice[LANGUAGES];

	enum lock_type own_lock;     /* a type of lock that only this runtime has */
	const char *own_lock_remedy; /* a sentence that says what to do about that lock */
};

extern const struct runtime glibc_runtime, musl_runtime, cpp_runtime, rust_runtime, openmp_runtime,
	go_runtime, jvm_runtime, cpython_runtime, mpi_runtime, openblas_runtime, common_runtime;

/* It ends with NULL. Where several runtimes have an answer, the first counts. */
extern const struct runtime *const runtimes[];

#define runtimes__for_each(runtime_)                                                          \
	for (const struct runtime *const *row_ = runtimes, *(runtime_); ((runtime_) = *row_); \
	     row_++)

/* Returns the first runtime in whose list @text has a match, or NULL. @text may be NULL. */
const struct runtime *runtimes__matching(enum runtime_patterns list, const char *text);

static inline bool runtimes__match(enum runtime_patterns list, const char *text)
{
	return runtimes__matching(list, text);
}

/* Whether the type, or one that it is an alias of, is in that list of any runtime. */
bool runtimes__have_type(enum runtime_types list, Dwarf_Die *type);

/* This is a data_goal that stops at a lock, or at anything else that threads wait on. */
bool data_step__is_lock(struct data_step *step, u64 within);

/* Returns the text that is paired with the first pattern that @text matches, or NULL. */
const char *runtimes__look_up(enum runtime_pairs list, const char *text);

/* Returns the runtime that is in the binary, or NULL. */
const struct runtime *runtimes__find(struct dso *dso);

/*
 * Returns the name by which a program knows the lock in @variable. That is mostly @variable itself.
 */
const char *runtimes__name_lock(const char *variable, struct interner *texts);

/* Returns NULL unless the type is one runtime's own. */
const char *runtimes__remedy_for(enum lock_type type);
