// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the whole analysis of `c2c report`, from a recording to its findings.
 *
 * A recording holds either hardware memory samples or timer samples with registers. The first kind
 * gives upstream's tables of cache lines (c2c.h). Both kinds give evidence of who used which bytes
 * (evidence.h). That shows conflicts (conflicts.h), from which the findings are drawn (findings.h).
 */
#pragma once

#include "c2c/c2c.h"
#include "c2c/findings.h"

/* All zeros is empty. Once it has run, it must not move. */
struct c2c_analysis {
	struct c2c tables; /* empty for timer samples */
	struct evidence evidence;
	struct conflicts conflicts;
	struct findings findings; /* empty if only statistics were asked for */
	bool has_tables, has_findings;
};

#define AUTO_C2C_ANALYSIS GUARD(c2c_analysis__exit) struct c2c_analysis

/* @analysis needs c2c_analysis__exit() even if this fails. @input outlives it. */
MUST_CHECK struct error *c2c_analysis__run(struct c2c_analysis *analysis,
					   struct analysis_input *input,
					   const struct c2c_options *options);
void c2c_analysis__exit(struct c2c_analysis *analysis);

/* These do the same for timer samples, before and after a @scan that has other consumers too. */
void c2c_analysis__subscribe(struct c2c_analysis *analysis, struct analysis_input *input,
			     struct scan *scan);
void c2c_analysis__find(struct c2c_analysis *analysis);

/*
 * Adds the sections of the tables, and then those of the findings. Returns the number of sections
 * that the tables have.
 */
size_t c2c_analysis__view(struct c2c_analysis *analysis, struct view *view);

/*
 * Implements --fail-above. It fails if false sharing with evidence of cost exceeds @percent, or if
 * the recording is not enough to decide that.
 */
MUST_CHECK struct error *c2c_analysis__check_limit(const struct c2c_analysis *analysis,
						   double percent);
