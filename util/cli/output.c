// SPDX-License-Identifier: GPL-2.0-only
#include "cli/output.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/pager.h"

bool is_capable_terminal(int fd)
{
	const char *name = getenv("TERM");

	return isatty(fd) && name && *name && strcmp(name, "dumb") != 0;
}

static void draw_bar(const char *task, double share)
{
	static const char full[] = "########################";
	const int width = sizeof(full) - 1;

	if (task)
		fprintf(stderr, "\r%s [%-*.*s] %3d%%\033[K", task, width, (int)(share * width),
			full, (int)(share * 100));
	else
		fputs("\r\033[K", stderr);
}

void output__show_progress(struct output *output)
{
	if (!is_capable_terminal(STDERR_FILENO))
		return;
	progress__init(&output->bar, draw_bar);
	output->progress = &output->bar;
}

/* To rename over a device, a FIFO or a link would destroy it. */
static bool is_written_in_place(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && !S_ISREG(status.st_mode);
}

static int open_file(struct output *output)
{
	if (is_written_in_place(output->path))
		return open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	AUTO_FREE char *path = xasprintf("%s.%d.part", output->path, getpid());
	struct stat old;
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      stat(output->path, &old) ? 0666 : old.st_mode & 0666);

	if (fd >= 0)
		output->temporary_path = MOVE(path);
	return fd;
}

static int open_destination(struct output *output)
{
	if (output->hides_progress)
		progress__end(output->progress);
	if (output->path)
		return open_file(output);
	if (!output->pager_command)
		return STDOUT_FILENO;
	output->pager = pager__start(output->pager_command);
	return output->pager ? fileno(output->pager) : -1;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
	struct output *output = cookie;

	if (!output->errnum) {
		if (output->fd < 0)
			output->fd = open_destination(output);
		if (output->fd >= 0 && file__write_all(output->fd, bytes, size))
			return (ssize_t)size;
		output->errnum = errno;
	}
	errno = output->errnum;
	return 0;
}

static void divert(struct output *output)
{
	assert(!output->original);
	output->fd = -1;
	output->original = stdout;
	stdout = must_allocate(
		fopencookie(output, "w", (cookie_io_functions_t){ .write = write_bytes }));
}

void output__to_stdout(struct output *output, bool may_page)
{
	struct stat status;

	/* What goes down a pipe may well come out on the terminal. */
	output->hides_progress = fstat(STDOUT_FILENO, &status) || !S_ISREG(status.st_mode);
	if (may_page && is_capable_terminal(STDOUT_FILENO))
		output->pager_command = pager__choose();
	divert(output);
}

struct error *output__to_file(struct output *output, const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);

	/* Better now than after the analysis. */
	if (access(path, W_OK) && (errno != ENOENT || access(dirname(copy), W_OK)))
		return error__system(errno, "can't write %s", path);
	output->path = path;
	output->hides_progress = is_written_in_place(path);
	divert(output);
	return NULL;
}

static void close_file(struct output *output, bool keeps)
{
	if (keeps)
		write_bytes(output, "", 0); /* an empty report is a file too */
	if (output->fd >= 0 && close(output->fd))
		output->errnum = output->errnum ?: errno;

	AUTO_FREE char *temporary = MOVE(output->temporary_path);

	if (temporary && keeps && !output->errnum && rename(temporary, output->path))
		output->errnum = errno;
	if (temporary && (!keeps || output->errnum))
		unlink(temporary);
}

static struct error *write_error(const struct output *output)
{
	if (!output->errnum || output->errnum == EPIPE)
		return NULL;
	return output->path ? error__system(output->errnum, "can't write %s", output->path)
			    : error__system(output->errnum, "can't write to standard output");
}

struct error *output__finish(struct output *output, struct error *outcome)
{
	progress__end(output->progress);
	if (output->original) {
		fclose(stdout);
		stdout = output->original;
	} else if (fflush(stdout) || ferror(stdout)) {
		output->errnum = errno ?: EIO;
	}

	if (outcome && outcome->errnum == EPIPE && output->errnum == EPIPE)
		error__free(MOVE(outcome));
	if (output->path)
		close_file(output, !outcome || output->is_whole);
	if (output->pager)
		outcome =
			error__first(outcome, pager__finish(output->pager, output->pager_command));
	return error__first(write_error(output), outcome);
}
