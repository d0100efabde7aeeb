// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a straight run of code on variables in place of values.
 *
 * Each register that the sample holds gives an equation, by which a variable can be eliminated. So
 * an address can be put in terms of the sample even where its base has since been overwritten.
 * A *cell* is a word of the frame, or a static. No other pointer is taken to lead to one.
 */
#pragma once

#include "c2c/form.h"
#include "c2c/run.h"

/* In the order in which they are best eliminated. */
enum variable_kind {
	VARIABLE_OPAQUE,
	VARIABLE_CELL,		/* what the cell at `source` held */
	VARIABLE_ZERO_EXTENDED, /* the low half of `source` */
	VARIABLE_SIGN_EXTENDED,
	VARIABLE_SAMPLED, /* the register `number`, at the sample */
	VARIABLE_BIAS,	  /* a run-time address less its link address */
};

struct variable {
	struct form source;
	u8 kind, number;
	u8 size;       /* of a cell */
	bool is_frame; /* it points into the frame, or is a cell there */
};

struct equation {
	struct form zero;
	struct form_term pivot; /* with no factor if it eliminates nothing */
};

struct symbolic {
	VECTOR(struct variable) variables;
	VECTOR(struct equation) equations;
	struct form addresses[RUN_LENGTH]; /* beside the run's effects */
};

void symbolic__init(struct symbolic *symbolic, const struct run *run);
void symbolic__exit(struct symbolic *symbolic);

bool symbolic__is_in_frame(const struct symbolic *symbolic, const struct form *address);

/* An equal form, with every variable eliminated that can be. */
struct form symbolic__reduce(const struct symbolic *symbolic, struct form form);
