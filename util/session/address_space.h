// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps what a process, or the kernel, had mapped at each moment. Add the mappings in time order
 * and seal the space. After that, any thread may search it.
 *
 * Recordings do not show unmapping, so a mapping lasts until a later one covers it. A forked space
 * does not copy its parent's mappings. It searches the parent as it was at the time of the fork. A
 * space made by an exec does the same, because the stack of a sample inside execve() leads back
 * into the old program.
 */
#pragma once

#include "base/vector.h"
#include "refcnt.h"
#include "symbol/dso.h"

struct mapping {
	u64 start, end;
	u64 recorded_end; /* below `end` for the kernel, whose record spans its text alone */
	u64 offset;	  /* the dso's offset at `start`: see dso.h */
	u64 time;
	struct dso *dso;
	u32 dso_id;
	u32 protection;	   /* PROT_* */
	bool is_shared;	   /* writes are seen by other processes that map the same object */
	u64 device, inode; /* which object that is; 0 if the recording does not say */
};

struct address_space {
	refcnt_t refcnt;
	u32 id; /* unique: a fork or an exec makes a new space */
	struct address_space *parent;
	u64 born;
	bool from_exec;
	VECTOR(struct mapping) mappings;
	struct mapping_tree *tree;
	VECTOR(u32) texts; /* the positions of the mappings that hold a file's code */

	/* The functions of a jitdump, or NULL. They show only within mappings of generated code. */
	struct address_space *generated;
};

/* The answer to a search, with the addresses and times, both inclusive, for which it holds. */
struct mapping_span {
	const struct mapping *mapping; /* NULL in a hole */
	u64 first_address, last_address;
	u64 first_time, last_time;
};

/* @parent is NULL for an empty space. */
struct address_space *address_space__new(u32 id, struct address_space *parent, u64 born,
					 bool from_exec);
struct address_space *address_space__get(struct address_space *space);
void address_space__put(struct address_space *space);

/* @parent must have had, at the birth of @space, what the old parent had then. */
void address_space__reparent(struct address_space *space, struct address_space *parent);

/* Takes a reference to the mapping's dso. */
void address_space__map(struct address_space *space, const struct mapping *mapping);
/*
 * Some programs copy their code to huge pages, at the address that it had. If the anonymous @code
 * is such a copy, this returns the mapping of the file that it came from, and else NULL.
 */
const struct mapping *address_space__find_moved_text(const struct address_space *space,
						     const struct mapping *code);
void address_space__seal(struct address_space *space);

struct mapping_span address_space__search(const struct address_space *space, u64 address, u64 time);
