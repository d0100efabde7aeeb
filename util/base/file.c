// SPDX-License-Identifier: GPL-2.0-only
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

#include "base/alloc.h"

enum {
	READ_STEP = 64 << 10
};

void file__close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

struct error *file__open_regular(const char *path, int *fd)
{
	struct stat status;

	if (stat(path, &status))
		return error__system(errno, "%s", path);
	if (!S_ISREG(status.st_mode))
		return error__new("%s: is not a regular file", path);

	/* Without O_NONBLOCK, a FIFO put in the file's place just now would hang us. */
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	return *fd < 0 ? error__system(errno, "%s", path) : NULL;
}

struct error *file__read_all(const char *path, struct strbuf *contents)
{
	AUTO_CLOSE int fd = -1;
	ssize_t got;

	TRY(file__open_regular(path, &fd));
	do {
		size_t length = contents->length;

		got = TEMP_FAILURE_RETRY(read(fd, strbuf__extend(contents, READ_STEP), READ_STEP));
		strbuf__truncate(contents, length + (size_t)MAX(got, 0));
	} while (got > 0);
	return got < 0 ? error__system(errno, "%s", path) : NULL;
}

ssize_t file__read_at(int fd, void *buffer, size_t size, u64 offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = TEMP_FAILURE_RETRY(
			pread(fd, (u8 *)buffer + done, size - done, (off_t)(offset + done)));

		if (got < 0)
			return -1;
		if (!got)
			break;
		done += (size_t)got;
	}
	return (ssize_t)done;
}

bool file__write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const u8 *)bytes + done, size - done));

		if (put < 0)
			return false;
		done += (size_t)put;
	}
	return true;
}

static struct error *create_temporary(char **path, int *fd)
{
	const char *folder = getenv("TMPDIR");

	if (!folder || !*folder)
		folder = "/tmp";
	*path = xasprintf("%s/perfline-XXXXXX", folder);
	*fd = mkostemp(*path, O_CLOEXEC);
	if (*fd < 0)
		return error__system(errno, "can't make a temporary file in %s (set TMPDIR)",
				     folder);
	return NULL;
}

struct error *file__open_temporary(int *fd)
{
	AUTO_FREE char *path = NULL;

	TRY(create_temporary(&path, fd));
	unlink(path);
	return NULL;
}

struct error *file__make_temporary(char **path)
{
	AUTO_CLOSE int fd = -1;

	return create_temporary(path, &fd);
}

char *file__find_on_path(const char *name, bool (*suits)(const char *path))
{
	str__for_each_piece(folder, getenv("PATH") ?: "/usr/bin:/bin", ":") {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

		if (*folder && suits(path))
			return MOVE(path);
	}
	return NULL;
}

void file__allow_most(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

u64 file__size(const char *path)
{
	struct stat status;

	return path && !stat(path, &status) ? (u64)status.st_size : 0;
}

/* The kernel shares or copies the blocks where it can, which is not from /proc or another mount. */
bool file__write_at(int fd, const void *bytes, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = TEMP_FAILURE_RETRY(
			pwrite(fd, (const u8 *)bytes + done, size - done, (off_t)(offset + done)));

		if (written < 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

bool file__copy(int from, int to)
{
	const size_t block_size = 64 << 10;
	AUTO_FREE char *block = xmalloc(block_size);
	off_t offset = 0;
	ssize_t got;

	while (copy_file_range(from, &offset, to, NULL, INT32_MAX, 0) > 0)
		continue;
	for (; (got = file__read_at(from, block, block_size, (u64)offset)) > 0; offset += got)
		if (!file__write_all(to, block, (size_t)got))
			return false;
	return !got;
}

char *file__descriptor_path(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}
