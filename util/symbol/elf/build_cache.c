// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/str.h"
#include "symbol/elf/file.h"

#define REMEDY "set PERF_BUILDID_DIR to a folder of your own"
#define NO_ROOT "there is no build-id cache without $HOME; " REMEDY
#define LINK_PREFIX "../../"

enum {
	FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC,
};

char *build_cache__root(void)
{
	const char *chosen = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");

	if (chosen && *chosen)
		return xstrdup(chosen);
	return home && *home ? xasprintf("%s/.debug", home) : NULL;
}

char *build_cache__find(const struct build_id *id, const char *item)
{
	AUTO_FREE char *root = build_cache__root();
	struct build_id_text text = build_id__text(id);
	struct stat status;

	if (!root || !id->size)
		return NULL;

	AUTO_FREE char *path =
		xasprintf("%s/.build-id/%.2s/%s/%s", root, text.hex, text.hex + 2, item);

	return !stat(path, &status) && S_ISREG(status.st_mode) ? MOVE(path) : NULL;
}

/* Replaces *@folder with its subfolder @name, which is made if need be, and must be ours. */
static struct error *enter(int *folder, const char *name, int flags)
{
	AUTO_CLOSE int parent = *folder;
	struct stat status;

	*folder = -1;
	if (mkdirat(parent, name, 0700) && errno != EEXIST)
		return error__system(errno, "%s", name);
	*folder = openat(parent, name, FOLDER_FLAGS | flags);
	if (*folder < 0 || fstat(*folder, &status))
		return error__system(errno, "%s", name);
	if (status.st_uid != geteuid() || status.st_mode & S_IWOTH)
		return error__new("%s: another user can change it; " REMEDY, name);
	return NULL;
}

/* Under sudo, $HOME may be another user's, who would be locked out of a cache that we made. */
static struct error *open_root(const char *root, int *folder)
{
	AUTO_FREE char *for_parent = xstrdup(root);
	AUTO_FREE char *for_name = xstrdup(root);
	struct stat parent;

	*folder = open(dirname(for_parent), FOLDER_FLAGS);
	if (*folder < 0 || fstat(*folder, &parent))
		return error__system(errno, "its folder");
	if (parent.st_uid && parent.st_uid != geteuid())
		return error__new("is in another user's folder; " REMEDY);
	return enter(folder, basename(for_name),
		     parent.st_mode & (S_IWGRP | S_IWOTH) ? O_NOFOLLOW : 0);
}

static struct error *open_below(int root, const char *path, int *folder)
{
	*folder = fcntl(root, F_DUPFD_CLOEXEC, 0);
	str__for_each_piece(name, path, "/") {
		if (!strcmp(name, ".."))
			return error__new("%s: leads out of the cache", path);
		if (*name)
			TRY(enter(folder, name, O_NOFOLLOW));
	}
	return NULL;
}

static struct error *fill(int copy, int original, const struct build_id *id, const char *item)
{
	AUTO_FREE char *path = file__descriptor_path(copy);
	AUTO_ELF_FILE file = { 0 };
	struct stat status;

	if (fstat(original, &status) || !file__copy(original, copy) ||
	    futimens(copy, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, status.st_mtim }))
		return error__system(errno, "%s", item);
	if (!build_cache__is_binary(item))
		return NULL;
	error__free(elf_file__open(&file, path, id));
	return file.elf ? NULL : error__new("the copy lacks build id %s", build_id__text(id).hex);
}

static char *draft_name(const char *item)
{
	return xasprintf(".%s.%d", item, getpid());
}

struct error *build_cache__put(int entry, const struct build_id *id, const char *item, int original)
{
	AUTO_FREE char *draft = draft_name(item);

	unlinkat(entry, draft, 0);

	AUTO_CLOSE int copy = openat(entry, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct error *error =
		copy < 0 ? error__system(errno, "%s", item) : fill(copy, original, id, item);

	if (!error && renameat(entry, draft, entry, item))
		error = error__system(errno, "%s", item);
	if (error)
		unlinkat(entry, draft, 0);
	return error;
}

bool path__is_users_own(const char *path)
{
	static const char *const own[] = { "/usr/local/*", "/usr/src/*" };
	static const char *const packaged[] = { "/usr/*",   "/lib/*", "/lib32/*",
						"/lib64/*", "/bin/*", "/sbin/*",
						"/snap/*",  "/nix/*", "/gnu/*" };

	return STR_MATCHES_ANY(own, path) || !STR_MATCHES_ANY(packaged, path);
}

/* The path of @fd if it is a package's file, and is here and not in a container; else NULL. */
static char *packaged_path(int fd)
{
	AUTO_FREE char *descriptor = file__descriptor_path(fd);
	AUTO_FREE char *path = realpath(descriptor, NULL);
	struct stat opened, named;

	if (!path || path__is_users_own(path) || fstat(fd, &opened) || stat(path, &named) ||
	    !file__is_unchanged(&opened, &named) || opened.st_uid ||
	    opened.st_mode & (S_IWGRP | S_IWOTH))
		return NULL;
	return MOVE(path);
}

/* Packages replace a file by renaming another over it, so what a hard link leads to stays. */
static bool link_item(int entry, const char *item, int original)
{
	AUTO_FREE char *path = build_cache__is_binary(item) ? packaged_path(original) : NULL;
	AUTO_FREE char *draft = draft_name(item);

	if (!path)
		return false;
	unlinkat(entry, draft, 0);

	bool is_linked =
		(!linkat(AT_FDCWD, path, entry, draft, 0) || !symlinkat(path, entry, draft)) &&
		!renameat(entry, draft, entry, item);

	unlinkat(entry, draft, 0);
	return is_linked;
}

static struct error *add_item(int entry, const struct build_id *id, const char *item, int original,
			      struct cache_tally *tally)
{
	struct stat copy;

	if (link_item(entry, item, original)) {
		tally->links++;
		return NULL;
	}
	TRY(build_cache__put(entry, id, item, original));
	tally->copies++;
	tally->copied_bytes += fstatat(entry, item, &copy, 0) ? 0 : (u64)copy.st_size;
	return NULL;
}

/* The entry that the link @name leads to, which may be that of another path; else NULL. */
static char *linked_entry(int links, const char *name)
{
	char target[PATH_MAX] = "";
	struct stat status;

	if (readlinkat(links, name, target, sizeof(target) - 1) < 0 ||
	    !str__starts_with(target, LINK_PREFIX) || fstatat(links, name, &status, 0) ||
	    !S_ISDIR(status.st_mode))
		return NULL;
	return xstrdup(target + strlen(LINK_PREFIX));
}

static struct error *store(const char *root_name, const char *path, const struct build_id *id,
			   const char *item, int fd, struct cache_tally *tally)
{
	struct build_id_text text = build_id__text(id);
	const char *link = text.hex + 2;
	AUTO_FREE char *links_name = xasprintf(".build-id/%.2s", text.hex);
	AUTO_CLOSE int root = -1;
	AUTO_CLOSE int links = -1;
	AUTO_CLOSE int entry = -1;

	TRY(open_root(root_name, &root));
	TRY(open_below(root, links_name, &links));

	AUTO_FREE char *linked = linked_entry(links, link);
	AUTO_FREE char *target = xasprintf(LINK_PREFIX "%s/%s", path + strspn(path, "/"), text.hex);

	TRY(open_below(root, linked ?: target + strlen(LINK_PREFIX), &entry));
	TRY(add_item(entry, id, item, fd, tally));
	if (linked)
		return NULL;
	unlinkat(links, link, 0);
	if (symlinkat(target, links, link) && errno != EEXIST)
		return error__system(errno, "%s/%s", links_name, link);
	return NULL;
}

struct error *build_cache__store(const char *path, const struct build_id *id, const char *item,
				 int fd, struct cache_tally *tally)
{
	AUTO_FREE char *root = build_cache__root();

	if (!root)
		return error__new(NO_ROOT);
	return error__wrap(store(root, path, id, item, fd, tally), "build-id cache %s", root);
}

struct error *build_cache__open_folder(const char *name, int *folder)
{
	AUTO_FREE char *root = build_cache__root();

	if (!root)
		return error__new(NO_ROOT);
	return error__wrap(open_root(root, folder) ?: enter(folder, name, O_NOFOLLOW),
			   "build-id cache %s", root);
}
