// SPDX-License-Identifier: GPL-2.0-only
/*
 * Indexes all the units of a binary in one pass.
 *
 * A compressed section can be read only from its start, and expanding it costs more than indexing
 * it. So every unit is indexed while it passes, on the other cores, and is then dropped. Only where
 * units refer to one another are they all held in memory.
 */
#pragma once

#include "base/progress.h"
#include "symbol/dwarf/index_file.h"

struct indexing {
	const struct elf_file *file;
	const struct elf_file *supplement; /* closed if there is none */
	unsigned int threads;
	struct progress *progress; /* or NULL */

	/* Results. */
	u64 unit_bytes;	       /* the size of .debug_info */
	bool lacks_split_unit; /* which a later run may find */
};

/* Makes @index. After an error, it has the units that came before. */
MUST_CHECK struct error *indexing__run(struct indexing *indexing, struct index_file *index);
