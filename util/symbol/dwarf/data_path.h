// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the members and array elements that lead from a DWARF type down to one of its bytes. For
 * example, an offset in a struct may become ".shards[2].mutex".
 */
#pragma once

#include "symbol/dwarf/data_type.h"

enum {
	DATA_PATH_LONGEST = 32
};

/* A byte of an object. */
struct data_place {
	Dwarf_Die type;
	u64 offset;
	const char *variable; /* its name, if the object is a static variable */
	const char *alias;    /* else that of a local that is it, or points to it; or NULL */
};

struct data_step {
	const char *name; /* NULL for an element, a base class or an anonymous member */
	Dwarf_Die type;	  /* for a row of an array of several dimensions, its `addr` is NULL */
	u64 offset, size; /* within the whole object; size 0 is an array without a bound */
	bool is_element, is_base, is_bit_field;
	bool is_folded; /* the source does not spell it: nameless, or inside std::array and such */
};

/* The first step is the object itself. */
struct data_path {
	struct data_step steps[DATA_PATH_LONGEST];
	size_t count;
};

/* A *goal* says whether the search should stop at @step. The byte is @within bytes into it. */
typedef bool data_goal(struct data_step *step, u64 within);

/*
 * Finds the path to the outermost step that is a goal, trying each member of a union. Without one
 * it returns false, and the path goes as deep as is certain; it is empty outside the object.
 */
bool data_path__find(struct data_path *path, const struct data_place *place, data_goal *is_goal);

/* Whether moving by a multiple of @stride leads to the same member of another element. */
bool data_path__repeats_every(const struct data_path *path, u64 stride);

/* If the path ends in a bit-field, appends "|name" for each other in the @size bytes at @offset. */
void data_path__add_bit_fields(struct data_path *path, u64 offset, u64 size, struct strbuf *text);

/* Appends the steps that follow step @after, without indices: ".shards[].mutex". */
void data_path__add_text(const struct data_path *path, size_t after, struct strbuf *text);

/* The same with them: ".shards[2].mutex". */
void data_path__add_indexed_text(const struct data_path *path, size_t after, struct strbuf *text);
