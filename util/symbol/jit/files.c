// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"

enum {
	SIZE_LIMIT = 1 << 30
};

/* A runtime that never has code both writable and executable maps a memfd twice. */
bool jit_file__is_code_memory(const char *path, bool has_build_id)
{
	static const char *const anonymous[] = { "//anon*", "/dev/zero*", "/anon_hugepage*",
						 "[[]anon*", "[[]heap]" };

	return STR_MATCHES_ANY(anonymous, path) ||
	       (str__starts_with(path, "/memfd:") && !has_build_id && !strstr(path, "perfline"));
}

bool jit_file__is_dump(const char *path)
{
	const char *name = basename(path);

	return *name == 'j' && !fnmatch("jit-[0-9]*.dump", name, 0);
}

char *jit_file__map_path(u32 pid)
{
	return xasprintf("/tmp/perf-%u.map", pid);
}

struct jit_map_place jit_map_place__find(u32 pid)
{
	AUTO_FREE char *status_path = xasprintf("/proc/%u/status", pid);
	AUTO_FREE char *folder = xasprintf("/proc/%u/root/tmp", pid);
	struct jit_map_place place = { .own_pid = pid };
	AUTO_STRBUF status = { 0 };

	error__free(file__read_all(status_path, &status));
	place.owner = (u32)str__number_after(strbuf__text(&status), "\nUid:");

	/* The line has its pid in each namespace, and the innermost last. */
	char *at = strstr(strbuf__text(&status), "\nNSpid:");

	for (at = at ? at + strlen("\nNSpid:") : NULL; at && *at == '\t';)
		place.own_pid = (u32)strtoul(at, &at, 10);
	place.folder = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return place;
}

struct error *jit_map_place__open(const struct jit_map_place *place, int *fd)
{
	AUTO_FREE char *path = jit_file__map_path(place->own_pid);

	return jit_file__open(place->folder, basename(path), place->owner, fd);
}

struct error *jit_file__open(int folder, const char *path, u32 owner, int *fd)
{
	AUTO_CLOSE int named = openat(folder, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (named < 0 || fstat(named, &status))
		return error__system(errno, "%s", path);
	if (!S_ISREG(status.st_mode))
		return error__new("%s: is not a regular file; put the file itself there", path);
	if (status.st_uid && status.st_uid != geteuid() && status.st_uid != owner)
		return error__new(
			"%s: belongs neither to you, to root nor to the recording's owner; chown it if you trust it",
			path);
	if (status.st_size > SIZE_LIMIT)
		return error__new("%s: is larger than %d MiB, and is not read", path,
				  SIZE_LIMIT >> 20);

	AUTO_FREE char *same_file = file__descriptor_path(named);

	*fd = open(same_file, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? error__system(errno, "%s", path) : NULL;
}

struct error *jit_file__read(int fd, const char *path, struct strbuf *contents)
{
	size_t start = contents->length,
	       size = (size_t)MIN(MAX(lseek(fd, 0, SEEK_END), 0), SIZE_LIMIT);
	ssize_t got = file__read_at(fd, strbuf__extend(contents, size), size, 0);

	strbuf__truncate(contents, start + (size_t)MAX(got, 0));
	return got < 0 ? error__system(errno, "%s", path) : NULL;
}

struct error *jit_file__load(const char *path, u32 owner, struct strbuf *contents)
{
	AUTO_CLOSE int fd = -1;

	TRY(jit_file__open(AT_FDCWD, path, owner, &fd));
	return jit_file__read(fd, path, contents);
}
