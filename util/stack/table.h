// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stores the distinct stacks of a recording, and their distinct frames, in one table.
 *
 * Each stack and each frame is kept once and never moves, so equal stacks are the same pointer, and
 * a pointer can be the key of a map. Nothing here has a name yet: see names/namer.h.
 *
 * Any thread may add to the table. It takes a lock for that, so the workers of a scan go through a
 * walker (walker.h), which remembers the stacks that it has added before. The ids depend on which
 * thread came first. They are good for indexing arrays, but must never decide the order of output.
 */
#pragma once

#include "base/map.h"
#include "session/resolver.h"
#include "stack/ends.h"

struct frame {
	struct location location;
	u32 id;
	bool is_in_kernel;
	bool is_return_address; /* so the call that matters is the instruction before it */
};

struct stack {
	u32 id;
	u32 depth;
	u32 kernel_depth;	      /* the first so many frames are the kernel's */
	const struct frame *frames[]; /* innermost first */
};

/* A stack that is not in the table, as a walker found it. */
struct walked_stack {
	const struct location *frames; /* innermost first */
	size_t depth, kernel_depth;
	bool is_unwound; /* the user's frames are not those of the call chain */
	enum stack_end end;
};

/* Some of a table's stacks, by their content. All zeros is empty. */
struct stack_index {
	VECTOR(const struct stack *) stacks;
	struct hash_index positions;
};

/* A frame in whole words: hashing a key that was just stored in halves stalls the processor. */
struct frame_key {
	u64 offset, dso_and_flags;
};

DEFINE_MAP(frames_by_key, struct frame_key, const struct frame *);

struct stack_table {
	pthread_mutex_t lock;
	struct frames_by_key frames; /* a frame's position is its id */
	struct stack_index stacks;   /* likewise */
	struct arena arena;

	struct stack_ends ends; /* of the stacks of all walkers that have been deleted */
	bool has_warned;
};

void stack_table__init(struct stack_table *table);
void stack_table__exit(struct stack_table *table);

/* Returns the table's copy of @walked. @known is the calling thread's own, and spares the lock. */
const struct stack *stack_table__add(struct stack_table *table, const struct walked_stack *walked,
				     struct stack_index *known);

/* Returns the frame of an instruction at which a sample fell. */
const struct frame *stack_table__add_instruction(struct stack_table *table,
						 struct location location, bool is_in_kernel);

/* Warns of the stacks that were cut short, but only after the first scan that walked any. */
void stack_table__warn_of_cut_stacks(struct stack_table *table, struct notes *notes);

void stack_index__exit(struct stack_index *index);

/* These two are for when no scan is running. */
static inline size_t stack_table__frame_count(const struct stack_table *table)
{
	return map__count(&table->frames);
}

static inline const struct frame *stack_table__frame(const struct stack_table *table, u32 id)
{
	return table->frames.entries.items[id].value;
}
