// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a file that may be gzipped. A plain file is read as it is. Afterwards, `status` says
 * whether the stream was complete.
 */
#pragma once

#include <zlib.h>

#include "base/alloc.h"

struct gzip_reader {
	gzFile file;
	int status; /* Z_OK, or the first failure: Z_BUF_ERROR if the stream was cut off */
};

/* Takes over @fd. */
static inline struct gzip_reader gzip_reader__open(int fd)
{
	return (struct gzip_reader){ must_allocate(gzdopen(fd, "r")), Z_OK };
}

static inline void gzip_reader__close(struct gzip_reader *reader)
{
	gzclose(reader->file);
}

#define AUTO_GZIP_READER GUARD(gzip_reader__close) struct gzip_reader

/* Returns the number of bytes read, which is 0 at the end and after a failure. */
static inline size_t gzip_reader__read(struct gzip_reader *reader, void *buffer, size_t size)
{
	int got = gzread(reader->file, buffer, (unsigned int)size);

	/* zlib 1.3.2 forgets that a stream was cut off as soon as it is read again. */
	if (reader->status == Z_OK)
		gzerror(reader->file, &reader->status);
	return (size_t)MAX(got, 0);
}
