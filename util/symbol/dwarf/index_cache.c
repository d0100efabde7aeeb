// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/index_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "symbol/elf/build_cache.h"

#define FOLDER ".index"
#define LIMIT_VARIABLE "PERFLINE_INDEX_MB"

enum {
	DEFAULT_LIMIT_MB = 512
};

struct cached_index {
	char name[NAME_MAX + 1];
	struct timespec used;
	u64 size;
};

int index_cache__open(const struct build_id *id)
{
	AUTO_FREE char *root = build_cache__root();
	AUTO_FREE char *path = xasprintf("%s/" FOLDER "/%s", root ?: "", build_id__text(id).hex);
	struct stat status;
	int fd = -1;

	if (root)
		error__free(file__open_regular(path, &fd));
	if (fd >= 0 && (fstat(fd, &status) || status.st_uid != geteuid()))
		file__close(&fd);
	if (fd >= 0)
		futimens(fd, NULL); /* its time is that of its last use */
	return fd;
}

static struct error *read_limit(u64 *bytes)
{
	const char *text = secure_getenv(LIMIT_VARIABLE);
	char *end = "";
	u64 megabytes = text && *text ? strtoull(text, &end, 10) : DEFAULT_LIMIT_MB;

	*bytes = megabytes << 20;
	if (*end || megabytes > UINT32_MAX)
		return error__new(LIMIT_VARIABLE "=%s: is not a number of megabytes", text);
	return NULL;
}

static int compare_newest_first(const void *left, const void *right)
{
	const struct cached_index *a = left, *b = right;

	return file_time__is_after(b->used, a->used) - file_time__is_after(a->used, b->used);
}

/* Drafts that a killed process left behind count too, and so go in their turn. */
static struct error *trim(int folder, u64 limit)
{
	AUTO_VECTOR(struct cached_index) indexes = { 0 };
	DIR *list = fdopendir(openat(folder, ".", O_RDONLY | O_CLOEXEC));
	struct stat status;
	u64 total = 0;

	if (!list)
		return error__system(errno, FOLDER);
	for (const struct dirent *entry; (entry = readdir(list));) {
		if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		vector__push(&indexes,
			     (struct cached_index){ "", status.st_mtim, (u64)status.st_size });
		memcpy(vector__last(&indexes)->name, entry->d_name, strlen(entry->d_name));
	}
	closedir(list);
	vector__sort(&indexes, compare_newest_first);
	vector__for_each(index, &indexes) {
		total += index->size;
		if (total > limit)
			unlinkat(folder, index->name, 0);
	}
	return NULL;
}

struct error *index_cache__store(const struct build_id *id, int fd)
{
	AUTO_CLOSE int folder = -1;
	struct stat status;
	u64 limit;

	TRY(read_limit(&limit));
	if (fstat(fd, &status) || (u64)status.st_size > limit)
		return NULL;
	TRY(build_cache__open_folder(FOLDER, &folder));
	TRY(build_cache__put(folder, id, build_id__text(id).hex, fd));
	return trim(folder, limit);
}
