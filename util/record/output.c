// SPDX-License-Identifier: GPL-2.0-only
#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

struct error *output__open(struct output *output, const char *path)
{
	struct stat status;

	*output = (struct output){ .path = path, .is_stream = true };
	if (!strcmp(path, "-")) {
		if (isatty(STDOUT_FILENO))
			return error__usage(
				"won't write a recording to a terminal; pipe it, or name a file with -o");
		output->path = "standard output";
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else {
		output->is_stream = false;
		output->temporary_path = xasprintf("%s.XXXXXX", path);
		output->fd = mkostemp(output->temporary_path, O_CLOEXEC);
	}
	output->is_open = output->fd >= 0;
	return output->is_open ? NULL : error__system(errno, "can't write %s", output->path);
}

void output__close(struct output *output)
{
	if (output->is_open) {
		close(output->fd);
		if (output->temporary_path)
			unlink(output->temporary_path);
	}
	free(output->temporary_path);
	*output = (struct output){ 0 };
}

struct error *output__commit(struct output *output)
{
	if (output->is_stream)
		return NULL;

	AUTO_FREE char *old_path = xasprintf("%s.old", output->path);
	struct stat status;

	/* An empty file must not displace an older recording. */
	if (!lstat(output->path, &status) && status.st_size && rename(output->path, old_path))
		return error__system(errno, "can't move %s to %s", output->path, old_path);
	if (rename(output->temporary_path, output->path))
		return error__system(errno, "can't write %s", output->path);
	free(MOVE(output->temporary_path));
	return NULL;
}
