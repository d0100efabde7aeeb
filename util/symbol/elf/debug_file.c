// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "symbol/elf/build_cache.h"

#define DEBUG_FOLDER "/usr/lib/debug"

char *debug_file__path(const char *root, const struct build_id *id)
{
	struct build_id_text text = build_id__text(id);

	return xasprintf("%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, text.hex,
			 text.hex + 2);
}

/* Frees @path. */
static bool try_path(struct elf_file *debug, char *path, const struct build_id *wanted)
{
	error__free(elf_file__open(debug, path, wanted));
	free(path);
	return debug->elf;
}

static u32 checksum(const struct elf_file *file)
{
	u8 block[16 << 10];
	uLong sum = 0;
	ssize_t got;

	for (u64 at = 0; (got = file__read_at(file->fd, block, sizeof(block), at)) > 0;
	     at += (u64)got)
		sum = crc32(sum, block, (uInt)got);
	return (u32)sum;
}

static bool open_by_link(const struct elf_file *file, const char *root, const char *path,
			 struct elf_file *debug)
{
	static const struct {
		const char *before, *after; /* the binary's folder */
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_FOLDER, "" } };
	GElf_Word sum;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &sum);
	const char *slash = strrchr(path, '/');
	int folder_length = slash ? (int)(slash + 1 - path) : 0;

	for (size_t i = 0; link && i < ARRAY_SIZE(places); i++) {
		if (!try_path(debug,
			      xasprintf("%s%s%.*s%s%s", root, places[i].before, folder_length, path,
					places[i].after, link),
			      &file->build_id))
			continue;
		/* A link may name the binary itself, and equal build ids spare the checksum. */
		if (file->build_id.size
			    ? elf_file__has_dwarf(debug) || strcmp(link, basename(path)) != 0
			    : checksum(debug) == sum)
			return true;
		elf_file__close(debug);
	}
	return false;
}

char *debuginfod_cache__find(const struct build_id *id, const char *item)
{
	static const struct {
		const char *variable, *folder;
	} places[] = {
		{ "DEBUGINFOD_CACHE_PATH", "" },
		{ "HOME", "/.debuginfod_client_cache" },
		{ "XDG_CACHE_HOME", "/debuginfod_client" },
		{ "HOME", "/.cache/debuginfod_client" },
	};

	for (size_t i = 0; id->size && i < ARRAY_SIZE(places); i++) {
		const char *base = getenv(places[i].variable);
		AUTO_FREE char *path = base && *base
					       ? xasprintf("%s%s/%s/%s", base, places[i].folder,
							   build_id__text(id).hex, item)
					       : NULL;

		/* An empty file stands for one that no server had. */
		if (file__size(path))
			return MOVE(path);
	}
	return NULL;
}

static bool open_by_id(const struct build_id *id, const char *root, struct elf_file *debug)
{
	if (id->size && try_path(debug, debug_file__path(root, id), id))
		return true;

	char *fetched = debuginfod_cache__find(id, "debuginfo");

	return fetched && try_path(debug, fetched, id);
}

static bool open_cached(const struct build_id *id, struct elf_file *debug)
{
	char *path = build_cache__find(id, "debug");

	return path && try_path(debug, path, id);
}

bool elf_file__open_debug(const struct elf_file *file, const char *root, const char *path,
			  struct elf_file *debug)
{
	return open_by_id(&file->build_id, root, debug) || open_by_link(file, root, path, debug) ||
	       (!*root && open_cached(&file->build_id, debug));
}

/* A relative @name counts from the folder of @file. The caller frees the path, if any. */
static char *supplement_path(const struct elf_file *file, const char *root, const char *name)
{
	if (name[0] == '/')
		return xasprintf("%s%s", root, name);

	AUTO_FREE char *path = realpath(file->path, NULL);

	return path ? xasprintf("%.*s%s", (int)(basename(path) - path), path, name) : NULL;
}

bool elf_file__open_supplement(const struct elf_file *file, const char *root, const char *name,
			       const struct build_id *id, supplement_test *is_wanted,
			       struct elf_file *supplement)
{
	char *paths[] = { id->size ? debug_file__path(root, id) : NULL,
			  debuginfod_cache__find(id, "debuginfo"),
			  supplement_path(file, root, name) };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (!paths[i] || supplement->elf)
			free(paths[i]);
		else if (try_path(supplement, paths[i], &(struct build_id){ 0 }) &&
			 !is_wanted(supplement, id))
			elf_file__close(supplement);
	}
	return supplement->elf;
}
