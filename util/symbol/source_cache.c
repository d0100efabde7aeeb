// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/source_cache.h"

#include <zlib.h>

#include "base/file.h"
#include "base/str.h"
#include "symbol/binary.h"
#include "symbol/elf/build_cache.h"

/* The hash is part of the cache's format, so it is one that never changes. */
static char *item_of(const char *source)
{
	return xasprintf("source.%08lx.%.200s",
			 crc32(0, (const Bytef *)source, (uInt)strlen(source)), basename(source));
}

char *source_cache__find(const struct build_id *id, const char *source)
{
	AUTO_FREE char *item = item_of(source);

	return build_cache__find(id, item);
}

bool path__is_users_own(const char *path)
{
	static const char *const own[] = { "/usr/local/*", "/usr/src/*" };
	static const char *const packaged[] = { "/usr/*",   "/lib/*", "/lib32/*",
						"/lib64/*", "/bin/*", "/sbin/*",
						"/snap/*",  "/nix/*", "/gnu/*" };

	return STR_MATCHES_ANY(own, path) || !STR_MATCHES_ANY(packaged, path);
}

static struct error *map_item(struct elf_file *file, const struct build_id *id, const char *item)
{
	AUTO_FREE char *path = build_cache__find(id, item);

	return path ? elf_file__map(file, path, id) : NULL;
}

static void list_sources(const struct source_search *search, const struct elf_file *binary,
			 const struct elf_file *debug, struct interner *paths)
{
	struct debug_info *info = debug_info__new(debug->elf ? debug : binary, "", NULL);
	AUTO_FREE segment_list segments = { 0 };

	segment_list__load(&segments, binary);
	for (size_t i = 0; i < search->offset_count; i++)
		debug_info__add_files_at(info, segment_list__address(&segments, search->offsets[i]),
					 paths);
	debug_info__delete(info);
}

/* The same build may have been linked again since it was cached, after its files were touched. */
static struct timespec link_time(const struct source_search *search, const struct elf_file *cached)
{
	AUTO_ELF_FILE original = { 0 };

	error__free(elf_file__open(&original, search->binary, &search->id));
	return original.elf ? original.status.st_mtim : cached->status.st_mtim;
}

/* Most failures only mean that the binary was built elsewhere, and reports explain those. */
static struct error *store_source(const struct source_search *search, const char *source,
				  struct timespec linked)
{
	AUTO_FREE char *item = item_of(source);
	AUTO_FREE char *cached = build_cache__find(&search->id, item);
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (!cached)
		error__free(file__open_regular(source, &fd));
	if (fd < 0 || fstat(fd, &status) || !status.st_size || status.st_size > SOURCE_SIZE_LIMIT ||
	    file_time__is_after(status.st_mtim, linked))
		return NULL;
	return build_cache__store(search->binary, &search->id, item, fd);
}

struct error *source_cache__store(const struct source_search *search)
{
	GUARD(interner__exit) struct interner paths = { 0 };
	AUTO_ELF_FILE binary = { 0 };
	AUTO_ELF_FILE debug = { 0 };

	TRY(map_item(&binary, &search->id, "elf"));
	if (!binary.elf)
		return NULL;
	if (!elf_file__has_dwarf(&binary))
		TRY(map_item(&debug, &search->id, "debug"));
	list_sources(search, &binary, &debug, &paths);

	struct timespec linked = link_time(search, &binary);

	vector__for_each(path, &paths.by_id) {
		if (path__is_users_own((*path)->bytes))
			TRY(store_source(search, (*path)->bytes, linked));
	}
	return NULL;
}
