// SPDX-License-Identifier: GPL-2.0-only
/* Shows the call chains by which one offset of a cache line was reached, for `c2c report -g`. */
#pragma once

#include "c2c/c2c.h"

/* Adds the section "call_chains", commonest first. Chains that read the same are one row. */
void c2c_site__view_chains(const struct c2c_site *site, struct namer *namer, bool with_source,
			   struct view *view);
