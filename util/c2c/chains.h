// SPDX-License-Identifier: GPL-2.0-only
/* The call chains by which a site was reached. */
#pragma once

#include "base/interner.h"
#include "session/sample_stack.h"
#include "ui/view.h"

struct c2c_chain {
	const struct interned *frames; /* of struct location, innermost first */
	u64 samples;
};

/* A chain may stand in it more than once. */
typedef VECTOR(struct c2c_chain) c2c_chain_list;

/* The kernel's frames of @sample and then its user frames, kept in @stacks. */
const struct interned *c2c_chain__capture(struct interner *stacks, struct resolver *resolver,
					  struct stack_walker *walker, const struct sample *sample);

/* Adds the section "call_chains", commonest first. Chains that read the same are one row. */
void c2c_chains__view(const c2c_chain_list *chains, const struct machine *machine, bool with_source,
		      struct view *view);

/* Makes the source files of @chains known to the machine's file names, before any is shown. */
void c2c_chains__add_files(const c2c_chain_list *chains, const struct machine *machine);
