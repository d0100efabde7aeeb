// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens any input as a seekable file that starts with perf's magic number. A pipe or a gzipped file
 * is first copied to a temporary file. Only data/ uses this.
 */
#pragma once

#include <time.h>

#include "base/error.h"
#include "base/notes.h"
#include "base/strbuf.h"

struct source {
	const char *name; /* for messages */
	int fd;
	u64 size;
	u64 stored_size; /* before gzip was expanded; UINT64_MAX for a pipe */
	u32 owner;
	struct timespec modified; /* zeros for a pipe */
	bool is_cut_off;	  /* its gzip stream ended early */
};

/* Opens @path, or standard input for "-". A stream or a gzipped file is spooled. */
MUST_CHECK struct error *source__open(struct source *source, const char *path, bool force,
				      struct notes *notes);

/* Opens a regular file that holds nothing but records. */
MUST_CHECK struct error *source__open_bare(struct source *source, const char *path, bool force);

void source__close(struct source *source);

#define AUTO_SOURCE GUARD(source__close) struct source

static inline bool source__holds(const struct source *source, u64 offset, u64 size)
{
	return offset <= source->size && size <= source->size - offset;
}

/* Appends a range that the caller has checked against the file's size. The error names no file. */
MUST_CHECK struct error *source__read(int fd, u64 offset, u64 size, struct strbuf *bytes);
