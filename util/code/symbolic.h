// SPDX-License-Identifier: GPL-2.0-only
/*
 * Executes a path of code (see path.h) with variables in place of values, so that the address of
 * each access becomes a linear expression.
 *
 * Each register that the sample holds gives an equation, by which one variable can be eliminated.
 * For example, after `mov (%rdi),%rax; add $8,%rdi` the load's address is the sampled rdi less 8.
 * So an address can be put in terms of the sample even where its base has since been overwritten.
 *
 * A *slot* is a word in the function's frame, or a static variable. Values are followed through
 * slots, on the assumption that no other pointer leads to one.
 */
#pragma once

#include "code/linear.h"
#include "code/path.h"

/* The kinds are listed in the order in which variables are eliminated. */
enum variable_kind {
	VARIABLE_OPAQUE,
	VARIABLE_SLOT,		/* what the slot at `source` held */
	VARIABLE_ZERO_EXTENDED, /* the low half of `source` */
	VARIABLE_SIGN_EXTENDED,
	VARIABLE_SAMPLED, /* the register `number`, at the sample */
	VARIABLE_BIAS,	  /* a run-time address less its link address */
};

struct symbolic_variable {
	struct linear source;
	u8 kind, number;
	u8 size;	     /* of a slot */
	bool is_frame;	     /* it points into the frame, or is a slot there */
	bool is_overwritten; /* of a slot: before the sample */
};

struct equation {
	struct linear zero;
	struct linear_term pivot; /* with no factor if it eliminates nothing */
};

struct symbolic {
	VECTOR(struct symbolic_variable) variables;
	VECTOR(struct equation) equations;
	struct linear addresses[PATH_LENGTH]; /* beside the path's effects */
};

void symbolic__init(struct symbolic *symbolic, const struct code_path *path);
void symbolic__exit(struct symbolic *symbolic);

bool symbolic__is_in_frame(const struct symbolic *symbolic, const struct linear *address);

/* An equal expression, with every variable eliminated that can be. */
struct linear symbolic__reduce(const struct symbolic *symbolic, struct linear expression);
