// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes blocks (see data/blocks.h) of a part whose zstd stream can be read only from its start, as
 * upstream writes it. The stream is expanded once, and compressed again block by block into memory,
 * where it takes about as much room as in the file. Only data/ uses this.
 */
#pragma once

#include "data/blocks.h"

/*
 * Fills @table, which always gets one start at least, and replaces the descriptor of @part. It
 * stops once that has expanded beyond @limit. The error names no file.
 */
MUST_CHECK struct error *data_part__repack(struct data_part *part, struct block_table *table,
					   const struct perf_data *data, u64 limit,
					   struct notes *notes);
