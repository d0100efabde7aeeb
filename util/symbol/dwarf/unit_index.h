// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the DWARF of one compilation unit says about its code: which function each address belongs
 * to, what was inlined there, which calls it makes, and its source files. It holds no types, and of
 * local variables only where their names stood, so it is a small part of the unit.
 *
 * Its parts refer to one another by number, and to no section, so an index can be stored as it is.
 * symbol/dwarf/unit_indexer.h makes one.
 */
#pragma once

#include "base/strbuf.h"
#include "symbol/dwarf/unit.h"

/* Stands for no file, no function or no scope. */
#define INDEX_NONE UINT32_MAX

/* Its fields are positions among the unit's texts. */
struct indexed_file {
	u32 build_folder, folder, name;
	u32 md5; /* 16 bytes */
};

/* Where the name of a function or a variable stands in the source. */
struct indexed_declaration {
	u32 name; /* a position among the texts */
	u32 file, line;
	u16 column;
	u16 is_artificial; /* the compiler made it up */
};

struct indexed_function {
	struct indexed_declaration declaration;
	u32 linkage_name;
	u32 scope;	      /* its own code, if it has any in this unit */
	u32 is_compiled_here; /* it is the origin of a scope, and not only the target of calls */
};

/* The code of a function, or one inlined copy of it. A scope comes before those within it. */
struct indexed_scope {
	u32 function;
	u32 end;	 /* the first scope that is not within it */
	u32 first_range; /* the next scope's is the end of its ranges */
	u32 call_file, call_line;
	u32 entry; /* the offset of its debugging entry in the unit */
	u16 is_inlined, has_parameters;
};

struct indexed_call {
	u64 return_address;
	u32 size;   /* how far before that the call starts; 1 if that is not known */
	u32 caller; /* the scope of the function that it is in, which is not an inlined one */
	u32 target; /* a function; only a tail call is listed without one */
	u32 is_tail;
};

/* A stretch of the code of a function that is not inlined. */
struct function_range {
	struct address_range range;
	u64 scope;
};

struct unit_summary {
	u64 offset;	/* in .debug_info; that of the skeleton for a split unit */
	u32 file_count; /* of its own; those after them come from other units */
	u32 problem;	/* a text that says why it lacks its functions */
};

struct unit_index {
	struct unit_summary summary;
	VECTOR(char) texts;
	VECTOR(struct indexed_file) files;
	VECTOR(struct indexed_function) functions;
	VECTOR(struct indexed_declaration) variables; /* of the functions' own code */
	VECTOR(struct indexed_scope) scopes;
	address_ranges ranges;
	VECTOR(struct function_range) by_address;
	VECTOR(struct indexed_call) calls;
	void *packed; /* if it was unpacked: the memory that all the parts lie in */
};

void unit_index__exit(struct unit_index *index);

/* Makes it empty, and keeps its memory. */
void unit_index__clear(struct unit_index *index);

/* Position 0 stands for NULL. */
static inline const char *unit_index__text(const struct unit_index *index, u32 position)
{
	return position ? index->texts.items + position : NULL;
}

/* The scope of the function whose own code contains @address, or INDEX_NONE. */
u32 unit_index__function_at(const struct unit_index *index, u64 address);

/* The scope that is inlined directly into @scope and contains @address, or INDEX_NONE. */
u32 unit_index__inlined_at(const struct unit_index *index, u32 scope, u64 address);

/*
 * The bytes are in this host's order. Unpacking takes over @bytes, checks the sizes in them, and
 * trusts the rest.
 */
void unit_index__pack(struct unit_index *index, struct strbuf *bytes);
MUST_CHECK bool unit_index__unpack(struct unit_index *index, struct strbuf *bytes);
