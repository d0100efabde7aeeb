// SPDX-License-Identifier: GPL-2.0-only
#include "record/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static struct error *refuse_busy(const char *path)
{
	return error__new(
		"another recorder is writing %s; wait for it, or name another file with -o", path);
}

static bool is_named(int fd, const char *path)
{
	struct stat own, named;

	return !fstat(fd, &own) && !lstat(path, &named) && own.st_dev == named.st_dev &&
	       own.st_ino == named.st_ino;
}

/* A file system that has no locks can't tell. */
static bool is_locked(int fd, int operation)
{
	return flock(fd, operation | LOCK_NB) && errno == EWOULDBLOCK;
}

static struct error *check_not_busy(const char *path)
{
	AUTO_CLOSE int fd = -1;

	error__free(file__open_regular(path, &fd));
	return fd >= 0 && is_locked(fd, LOCK_SH) ? refuse_busy(path) : NULL;
}

/* One that nobody has locked was left by a recorder that was killed as it started. */
static struct error *remove_abandoned(const struct destination *destination, const char *temporary)
{
	AUTO_CLOSE int fd = open(temporary, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0 && is_locked(fd, LOCK_EX))
		return refuse_busy(destination->path);
	if (fd < 0 ? errno != ENOENT : is_named(fd, temporary) && unlink(temporary))
		return error__system(errno, "can't remove %s", temporary);
	return NULL;
}

/*
 * All recorders of one path use the same temporary name, and the lock stays with the file when that
 * is renamed. So at every moment, a second recorder finds the lock under one of the two names.
 */
static struct error *create_file(struct destination *destination)
{
	const char *path = destination->path, *name = basename(path);
	AUTO_FREE char *temporary = xasprintf("%.*s.%s.starting", (int)(name - path), path, name);
	AUTO_FREE char *old_path = xasprintf("%s.old", path);

	while (!destination->is_open) {
		destination->fd = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (destination->fd < 0 && errno != EEXIST)
			return error__system(errno, "can't write %s", path);
		if (destination->fd < 0)
			TRY(remove_abandoned(destination, temporary));
		else if (is_locked(destination->fd, LOCK_EX) ||
			 !is_named(destination->fd, temporary))
			close(destination->fd);
		else
			destination->is_open = true;
	}
	destination->temporary_path = MOVE(temporary);
	return check_not_busy(path) ?: check_not_busy(old_path);
}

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
		return create_file(destination);
	}
	destination->is_open = destination->fd >= 0;
	return destination->is_open ? NULL
				    : error__system(errno, "can't write %s", destination->path);
}

void destination__close(struct destination *destination)
{
	if (destination->temporary_path)
		unlink(destination->temporary_path);
	if (destination->is_open)
		close(destination->fd);
	free(destination->temporary_path);
	free(destination->final_path);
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

/* Under its own name if that is free, and else beside it. */
static struct error *save_again(struct destination *destination)
{
	AUTO_FREE char *path = xstrdup(destination->path);
	AUTO_CLOSE int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (copy < 0) {
		free(path);
		path = xasprintf("%s.XXXXXX", destination->path);
		copy = mkostemp(path, O_CLOEXEC);
	}
	if (copy < 0 || !file__copy(destination->fd, copy))
		return error__system(errno,
				     "%s was removed while it was written, and can't be saved",
				     destination->path);
	destination->final_path = MOVE(path);
	return NULL;
}

struct error *destination__locate(struct destination *destination, struct notes *notes)
{
	if (destination->is_stream || is_named(destination->fd, destination->path))
		return NULL;

	AUTO_FREE char *link = file__descriptor_path(destination->fd);
	AUTO_FREE char *moved_to = realpath(link, NULL);
	bool was_moved = moved_to && is_named(destination->fd, moved_to);

	if (was_moved)
		destination->final_path = MOVE(moved_to);
	else
		TRY(save_again(destination));
	notes__warn(notes, "%s was %s while it was written; the recording is in %s",
		    destination->path, was_moved ? "moved" : "removed", destination->final_path);
	destination->path = destination->final_path;
	return NULL;
}
