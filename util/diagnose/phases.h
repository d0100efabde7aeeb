// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the code that ran while CPUs were unused and nobody waited for a lock, a barrier or I/O.
 *
 * If other threads run the same calls at other times, some threads just finished before the rest:
 * that is *imbalance*. Otherwise it is a *serial phase*. A serial phase is named after the
 * innermost of the program's functions that only one thread runs, since it may call helpers that
 * the parallel code uses too.
 */
#pragma once

#include "execution/passes/idle_cpus.h"
#include "execution/passes/samples.h"

struct phase {
	bool is_serial;
	double ns;
	struct stack_frame frame; /* with most of that time; its dso is NULL if there is none */
	const char *function;
	const char *functions; /* the chief ones with their shares, unless one has most; or NULL */
};

/* Each kind of phase is summed, since one phase often has many functions. */
struct phases {
	struct phase serial, uneven;
};

/* Returns the program's line with most samples, whatever the other threads did meanwhile. */
struct phase phases__busiest(const struct sample_totals *samples, struct namer *namer);

void phases__find(struct phases *phases, const struct idle_cpus *idle,
		  const struct sample_totals *samples, struct namer *namer);
