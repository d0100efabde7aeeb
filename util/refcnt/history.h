// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stores the gets and puts that the debugger has seen on each object.
 *
 * Each stack is interned once. Its innermost address is a call from one of the macros, so a stack
 * also determines the kind of operation. An object keeps one total for each stack, and only its
 * last few operations singly. So memory does not grow with the number of operations.
 */
#pragma once

#include "base/interner.h"
#include "base/map.h"
#include "refcnt.h"

enum {
	DEEPEST_TRACED_STACK = 64,
	RECENT_OPERATIONS = 32,
};

enum operation_kind {
	OPERATION_INIT,
	OPERATION_GET,
	OPERATION_PUT,
};

struct stack_tally {
	u32 stack;
	u32 kind;	 /* enum operation_kind */
	u64 references;	 /* that were taken or given back there */
	u64 first, last; /* the places of its operations in the history */
};

struct operation {
	u32 stack;
	int count; /* afterwards */
};

struct history {
	u64 operations;
	VECTOR(struct stack_tally) tallies; /* the init's is the first */
	VECTOR(struct operation) recent;    /* a ring: see history__operation() */
};

DEFINE_MAP(count_by_hash, u64, u32);

struct object_class {
	const char *name;
	bool is_known, is_traced;	 /* to the filter, and by its verdict */
	VECTOR(struct history) examples; /* of objects that were released, with no `recent` */
	struct count_by_hash examples_by_stacks;
};

struct traced_object {
	const refcnt_t *counter; /* NULL if the program keeps its own */
	const void *start;
	size_t size;
	struct object_class *class;
	int count;
	bool is_released;
	bool is_part; /* it is known to have been made by another object's constructor */
	u32 process;  /* the number of forks since the program started */
	u32 last_put; /* a stack plus one, or 0 */
	u64 birth;
	struct history history;
};

DEFINE_MAP(flag_by_stack, u32, bool);

struct tracer {
	struct interner stacks;
	struct interner class_names;
	VECTOR(struct object_class *) classes; /* by the id of their name */
	VECTOR(struct traced_object) objects;  /* by a counter's `trace` less one */

	/* For each stack of a get: whether a global had the object already, the first time. */
	struct flag_by_stack gets_from_globals;
	u32 process;
	bool is_verbose;
	const char *verbose_option; /* what makes the program call refcnt__be_verbose(), or NULL */
};

/* The class called @name, which is added if it is new. */
struct object_class *tracer__class(struct tracer *tracer, const char *name);
void tracer__exit(struct tracer *tracer);

void history__exit(struct history *history);

/* Adds an operation that took or gave back @references, and left @count. */
void history__add(struct history *history, enum operation_kind kind, u32 stack, u64 references,
		  int count);

/* The place of the oldest operation that is still known singly. */
static inline u64 history__oldest(const struct history *history)
{
	return history->operations - history->recent.count;
}

static inline struct operation history__operation(const struct history *history, u64 place)
{
	return history->recent.items[place % RECENT_OPERATIONS];
}

/* Takes over the history of a released object, and keeps it as an example if it is a new kind. */
void object_class__add_example(struct object_class *class, struct history *history);
