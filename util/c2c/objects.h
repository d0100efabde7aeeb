// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out, for a use, which of the program's objects it touched and from which of its own lines.
 *
 * A static is named by its variable. Anything else is named by the best of these: the type of its
 * block on the heap, the type that the instruction reached it by, or the argument of the call that
 * led into a library. A block gets its type from any use in it, or from its allocation.
 */
#pragma once

#include "c2c/classifier.h"
#include "names/allocations.h"
#include "names/data.h"

/* The program's own code that made an access, or called the library that did. */
struct access_site {
	struct stack_frame frame;
	enum language language;
	bool is_in_library;		       /* the instruction itself */
	bool is_in_scheduler;		       /* a runtime's */
	const struct runtime *parallel_region; /* whose parallel loop it is in, or NULL */
	const char *count_member; /* if it changes a library's reference count: that count's name */
	struct data_name argument; /* of the call into the library */
};

struct block_facts {
	struct allocation_name allocation;
	const char *pointer_name; /* by which an instruction reached it, or NULL */
};

struct used_object {
	struct data_name name; /* its `object` is NULL only if nothing at all is known */
	const char *path;      /* if it is in an element of a block: "shards[1].lock"; else NULL */
	const char *pointer;   /* the variable that points at it, or NULL */
	u64 instance;	       /* the address of the element or the struct that it is in, or 0 */
	const struct heap_block *block; /* or NULL */
};

struct access_site_key {
	const struct stack *stack;
	struct location code;
};

DEFINE_MAP(access_sites, struct access_site_key, struct access_site);
DEFINE_MAP(facts_by_block, const struct heap_block *, struct block_facts);

/* To initialize it, set `evidence` and zero the rest. */
struct object_namer {
	const struct evidence *evidence;
	struct access_sites sites;
	struct facts_by_block blocks;
};

void object_namer__exit(struct object_namer *objects);

/* These two results are valid until the next call. */
const struct access_site *object_namer__site(struct object_namer *objects,
					     const struct line_use *use);
const struct block_facts *object_namer__block(struct object_namer *objects,
					      const struct heap_block *block);

/* Lets @use tell the type of its block. Do so for all the uses of a finding before naming any. */
void object_namer__learn(struct object_namer *objects, const struct line_use *use);

struct used_object object_namer__name(struct object_namer *objects, const struct line_use *use);

/* Whether the use is of a task scheduler's own barriers or queues, which no user can lay out. */
bool object_namer__is_of_scheduler(struct object_namer *objects, const struct line_use *use);
