// SPDX-License-Identifier: GPL-2.0-only
/*
 * Helps with files: it reads and writes them in full, makes temporary ones, and safely opens paths
 * that come from a recording.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/strbuf.h"

/* Closes *@fd unless it is negative, and then makes it negative. */
void file__close(int *fd);

#define AUTO_CLOSE GUARD(file__close)

/* Opens @path for reading if it is a regular file. A device or a FIFO is not even opened. */
MUST_CHECK struct error *file__open_regular(const char *path, int *fd);

/* Appends a regular file, which may be one of /proc's, to @contents. */
MUST_CHECK struct error *file__read_all(const char *path, struct strbuf *contents);

/* Returns the number of bytes read, which is short only at the end of the file, or -1. */
MUST_CHECK ssize_t file__read_at(int fd, void *buffer, size_t size, u64 offset);

/* Returns false, with errno set, unless all was written. */
MUST_CHECK bool file__write_all(int fd, const void *bytes, size_t size);

/* The same at @offset, which leaves the file's position alone. */
MUST_CHECK bool file__write_at(int fd, const void *bytes, size_t size, u64 offset);

/* Appends all of @from to @to. Returns false, with errno set, unless all was written. */
MUST_CHECK bool file__copy(int from, int to);

/* A path that leads to the file open as @fd, whatever became of its name. The caller frees it. */
char *file__descriptor_path(int fd);

/* Opens a private file in $TMPDIR, or /tmp, that has no name and so goes when it is closed. */
MUST_CHECK struct error *file__open_temporary(int *fd);

/* Makes an empty file there, which the caller removes. The caller frees *@path even on failure. */
MUST_CHECK struct error *file__make_temporary(char **path);

/* Returns the first @name in the folders of PATH that @suits, for the caller to free; or NULL. */
char *file__find_on_path(const char *name, bool (*suits)(const char *path));

/* Raises the limit on open files as far as it goes. Children inherit it. */
void file__allow_most(void);

static inline bool file_time__is_after(struct timespec time, struct timespec other)
{
	return ORDER_BY(COMPARE(time.tv_sec, other.tv_sec), COMPARE(time.tv_nsec, other.tv_nsec)) >
	       0;
}

/* Whether two results of stat() are of one file, which was not written in between. */
static inline bool file__is_unchanged(const struct stat *before, const struct stat *after)
{
	return before->st_dev == after->st_dev && before->st_ino == after->st_ino &&
	       before->st_size == after->st_size &&
	       !memcmp(&before->st_mtim, &after->st_mtim, sizeof(before->st_mtim));
}

/* Returns the file's size, or 0 if @path is NULL or does not exist. */
u64 file__size(const char *path);
