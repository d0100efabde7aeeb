// SPDX-License-Identifier: GPL-2.0-only
/*
 * Answers questions about the code of one compilation unit, from its index. The paths of its
 * files are put together when they are first needed. All texts last as
 * long as the unit, and equal paths within one binary are equal pointers.
 */
#pragma once

#include "base/interner.h"
#include "symbol/dwarf/line_table.h"
#include "symbol/dwarf/source_line.h"
#include "symbol/dwarf/unit_index.h"

struct code_unit {
	struct debug_info *owner;
	struct unit_index index;
	struct interner *all_paths; /* of the binary */
	const char **paths;	    /* beside each file */
	line_table lines;	    /* which its owner loads */
};

/* The code of a function, or one inlined copy of it. */
struct code_scope {
	struct code_unit *unit; /* NULL if there is none, as for code without DWARF */
	u32 number;
};

/* A function as the source has it, which may have no code in this unit. */
struct code_function {
	struct code_unit *unit; /* NULL if there is none */
	u32 number;
};

struct call_site {
	u64 address; /* within the call or the jump */
	u64 return_address;
	bool is_tail;
	struct code_function target; /* there is none for an indirect tail call */
};

typedef VECTOR(struct call_site) call_sites;

void code_unit__exit(struct code_unit *unit);

/* NULL if there is no such file. */
const char *code_unit__path(struct code_unit *unit, u32 file);
struct source_line code_unit__line_at(struct code_unit *unit, u64 address);

static inline bool code_scope__equal(struct code_scope scope, struct code_scope other)
{
	return scope.unit == other.unit && (!scope.unit || scope.number == other.number);
}

/* What is inlined directly into @scope at @address, if anything. */
struct code_scope code_scope__inlined_at(struct code_scope scope, u64 address);

/* The line that an inlined function was called from. */
struct source_line code_scope__call_line(struct code_scope scope);

/* Whether @scope is the own code of a function that takes nothing. It may be none. */
bool code_scope__lacks_parameters(struct code_scope scope);

/* Appends the calls in a function's own code, except for indirect ones that return. */
void code_scope__add_calls(struct code_scope scope, call_sites *calls);

struct code_function code_scope__function(struct code_scope scope);

/* Either may be NULL. */
const char *code_function__name(struct code_function function);
const char *code_function__linkage_name(struct code_function function);

struct source_line code_function__declared_line(struct code_function function);

/* An address in the function's own code, or 0 if that is not in its unit. */
u64 code_function__address(struct code_function function);
