// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sums the objects that still have references up by class, and finds the *culprits*: the gets that
 * the roots among them (see leak.h) were probably never put for.
 *
 * Objects with the same history are judged together. Where a history allows several answers, the
 * one that explains most roots is taken, so that one bug gives one culprit.
 */
#pragma once

#include "refcnt/leak.h"
#include "refcnt/pairing.h"

struct culprit {
	const char *place, *through; /* as in struct unmatched_get */
	const char *global;	     /* the variable that holds the objects, if one does */
	u64 objects, references;     /* both 0 for a candidate that fits only nearly as well */
	u64 order;
};

DEFINE_MAP(culprits, const char *, struct culprit);

/* Objects of one class with the same history. */
struct leak_group {
	const struct traced_object *first;
	u64 count;
	unmatched_get_list candidates;
};

DEFINE_MAP(groups_by_history, u32, struct leak_group);
DEFINE_MAP(count_by_class, const struct object_class *, u64);

struct leaking_class {
	const struct object_class *class;
	u64 leaks; /* its roots and consequences */
	u64 roots, roots_in_cycles;
	u64 consequences; /* of its roots, in any class */
	u64 held_by_globals;
	struct count_by_class holders; /* of those that are consequences */
	struct culprits culprits;      /* most objects first */
	struct culprits global_gets;   /* the references that globals hold; likewise */
	struct groups_by_history groups;
};

DEFINE_MAP(leaking_classes, const struct object_class *, struct leaking_class);

DEFINE_MAP(references_by_stack, u32, u64);

/* Its maps are sorted, and can only be listed. */
struct leak_findings {
	struct backtraces backtraces;
	struct leaking_classes classes; /* those with roots first */
	struct references_by_stack
		unmatched; /* the culprits' references, by the stack of the get */
	u64 total, held_by_globals;
	u64 suppressed; /* these count nowhere else */
};

/* What is known of a process, either from inside it or from a recording. */
struct leak_evidence {
	const struct tracer *tracer;
	struct code_locator locator;
	holder_finder *find_holders;
	const void *finder_context;
	const char *suppressions; /* NULL, or patterns as for place__is_listed() */
};

void leak_findings__init(struct leak_findings *findings, const struct leak_evidence *evidence);
void leak_findings__exit(struct leak_findings *findings);
