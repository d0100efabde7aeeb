// SPDX-License-Identifier: GPL-2.0-only
/* Reads the map file in which a JIT compiler names its code. Each line is "START SIZE NAME". */
#pragma once

#include "symbol/dso.h"

/*
 * Fills and seals @table from the map of a DSO_JIT. Where entries overlap, the later one wins. It
 * uses both the copy that the recorder cached and the runtime's own file, if they are of one run.
 */
MUST_CHECK struct error *jit_map__load(struct symbol_table *table,
				       const struct dso_identity *identity,
				       const struct symbol_source *source);

/* The same from @text, which it changes. Returns whether any line was an entry. */
bool jit_map__parse(struct symbol_table *table, char *text);
