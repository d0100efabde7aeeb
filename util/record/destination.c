// SPDX-License-Identifier: GPL-2.0-only
#include "record/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

struct error *destination__open(struct destination *destination, const char *path)
{
	struct stat status;

	*destination = (struct destination){ .path = path, .is_stream = true };
	if (!strcmp(path, "-")) {
		if (isatty(STDOUT_FILENO))
			return error__usage(
				"won't write a recording to a terminal; pipe it, or name a file with -o");
		destination->path = "standard output";
		destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else {
		destination->is_stream = false;
		destination->temporary_path = xasprintf("%s.XXXXXX", path);
		destination->fd = mkostemp(destination->temporary_path, O_CLOEXEC);
	}
	destination->is_open = destination->fd >= 0;
	return destination->is_open ? NULL
				    : error__system(errno, "can't write %s", destination->path);
}

void destination__close(struct destination *destination)
{
	if (destination->is_open) {
		close(destination->fd);
		if (destination->temporary_path)
			unlink(destination->temporary_path);
	}
	free(destination->temporary_path);
	*destination = (struct destination){ 0 };
}

struct error *destination__commit(struct destination *destination)
{
	if (destination->is_stream)
		return NULL;

	AUTO_FREE char *old_path = xasprintf("%s.old", destination->path);
	struct stat status;

	/* An empty file must not displace an older recording. */
	if (!lstat(destination->path, &status) && status.st_size &&
	    rename(destination->path, old_path))
		return error__system(errno, "can't move %s to %s", destination->path, old_path);
	if (rename(destination->temporary_path, destination->path))
		return error__system(errno, "can't write %s", destination->path);
	free(MOVE(destination->temporary_path));
	return NULL;
}
