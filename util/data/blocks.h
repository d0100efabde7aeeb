// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lets a part with zstd records be read at any place, without expanding all of it anywhere.
 *
 * Offsets in such a part count the bytes as they would be if it were expanded. There, a compressed
 * record is reduced to its header, so that it is still counted, and is followed by the records that
 * it completes. The part is divided into *blocks*, each of which can be expanded alone.
 *
 * In perfline's own recordings, a block is a run of the file's records. Other recorders write one
 * zstd frame for the whole file, which data/repack.h turns into blocks in memory.
 */
#pragma once

#include "base/strbuf.h"
#include "data/perf_data.h"

enum {
	LEAST_BLOCK_SIZE = 128 << 10, /* expanded; the last block may be smaller */

	/* A part may expand to the allowance plus so many times its size. */
	EXPANSION_ALLOWANCE = 64 << 20,
	EXPANSION_RATIO = 2048,
};

/* Where a block starts, which is also where the one before it ends. */
struct block_start {
	u64 offset;   /* as expanded */
	u64 position; /* in the file */
};

struct block_table {
	VECTOR(struct block_start) starts; /* one more than there are blocks */
	bool is_repacked;		   /* each block is one bare frame */
};

/* What one thread needs to expand blocks. All zeros is a new one. */
struct block_expander {
	struct ZSTD_DCtx_s *context;
	struct strbuf stored, frame;
};

/*
 * Divides a compressed @part into blocks. The limit on expansion is based on at most @stored_size,
 * so that gzip does not multiply it. The error names no file.
 */
MUST_CHECK struct error *data_part__find_blocks(struct data_part *part,
						const struct perf_data *data, u64 stored_size,
						struct notes *notes);
void block_table__delete(struct block_table *table);

/* Returns an error if a part has expanded to more than @limit. */
MUST_CHECK struct error *check_expansion(u64 size, u64 limit);

/* The start of the block that has @offset, which lies before the end of the part. */
const struct block_start *block_table__find(const struct block_table *table, u64 offset);

/* The first place from @offset on at which a read wastes nothing; at most the end of @part. */
u64 data_part__round_up(const struct data_part *part, u64 offset);

enum block_outcome {
	BLOCK_EXPANDED,
	BLOCK_DAMAGED,
	BLOCK_UNREADABLE, /* see errno, which is 0 if the file has shrunk */
};

/* Fills @into, which has room for the whole @block of @part. */
enum block_outcome block_expander__run(struct block_expander *expander,
				       const struct data_part *part,
				       const struct block_start *block, bool swapped, u8 *into);
void block_expander__exit(struct block_expander *expander);
