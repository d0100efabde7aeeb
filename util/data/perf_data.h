// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens a recording for reading. A struct perf_data holds its events, its environment, and the
 * *parts* that hold its records.
 *
 * Opening hides how the recording was stored. Standard input, gzip and zstd records are copied to
 * temporary files. In pipe mode, the attributes and features are collected from among the records.
 * So a part is always a range of plain records in a seekable file. Any number of threads may read
 * it at once, and more than once: see record_reader.h.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "data/env.h"
#include "data/evsel.h"

struct data_part {
	int fd;
	u64 start, end;		    /* checked against the file's size */
	struct block_table *blocks; /* NULL unless it is compressed: see data/blocks.h */
};

/* A stretch of @part, which shares its file. */
static inline struct data_part data_part__range(const struct data_part *part, u64 start, u64 end)
{
	return (struct data_part){ part->fd, start, end, part->blocks };
}

struct perf_data {
	char *path; /* for messages */
	bool swapped;
	bool is_pipe;
	u32 owner;		  /* the file's */
	struct timespec modified; /* likewise; zeros for a pipe */
	bool tail_is_lost; /* it was cut off, or its recorder was killed: features may be missing */
	struct evlist evlist;
	struct env env;
	struct tep_handle *tracing;
	const char *kernel_strings; /* tracefs's printk_formats, or NULL */
	VECTOR(struct data_part) parts;
};

/*
 * Opens a file, a directory of `record --threads`, or "-". Unless @force, it refuses a recording
 * that belongs neither to the user nor to root. It warns in @notes of the damage that it finds. A
 * lost tail, or a part that ends in mid-record, is left for the first reader to report.
 */
MUST_CHECK struct error *perf_data__open(const char *path, bool force, struct notes *notes,
					 struct perf_data **data);
void perf_data__close(struct perf_data *data);

/* Whether a file that starts with these bytes is a recording, or is packed as one may be. */
bool perf_data__may_start_with(const u8 *start, size_t size);
